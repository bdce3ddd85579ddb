import { defineGame, entity, walk } from "marchland";
import { defineSetup } from "marchland/server";

const game = defineGame({ entities: { walker: entity({ player: true, movement: walk({ speed: 5 }) }) } });
const setup = defineSetup(game, {
  spaces: { land: { regions: [{ name: "Land", x: 0, y: 0, size: 8192, terrain: process.env.BENCH_TERRAIN }] } },
});

/** Ten rows of ten, 800 m apart, so that no two share any fine ground. */
export default setup.world({
  entities: [],
  join: ({ name }, enter) => {
    const [column, row] = [Number(name) % 10, Math.floor(Number(name) / 10) % 10];
    return enter("walker", { at: { space: "land", x: 500 + 800 * column, y: 500 + 800 * row } });
  },
});
