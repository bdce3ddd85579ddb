import { defineSetup } from "marchland/server";
import { creature } from "../../examples/planets/entities.ts";
import { game } from "../../examples/planets/game.ts";
import { NAMES, type PlanetName } from "../../examples/planets/planets.ts";
import { ROOM_METRES, surface } from "../../examples/planets/surface.ts";

const side = Number(process.env.BENCH_SIDE);

/** For the trek, each walker keeps few rooms live, and not for long, so that it is simulated in minutes. */
function planet(name: PlanetName): ReturnType<typeof surface> & { rooms: { grace: number } } {
  const space = surface(name, side);
  if (!process.env.BENCH_TREK) return { ...space, rooms: { ...space.rooms, grace: 15 } };
  return { viewRadius: ROOM_METRES, queryRadius: ROOM_METRES, rooms: { ...space.rooms, grace: 0 } };
}

const setup = defineSetup(game, { spaces: Object.fromEntries(NAMES.map((name) => [name, planet(name)])) });

/** Multiples of these two, less their whole parts, cover a square evenly. */
const STRIDES = [0.754877666, 0.569840291];

const explorer = setup.entity("explorer", {
  // Each goes to the same share of the way across its planet, whatever the size, or to the next place that is not an islet.
  login: (me) => {
    for (let turn = Math.floor(Number(me.state.name) / NAMES.length) + 1; ; turn += 1000) {
      const [x = 0, y = 0] = STRIDES.map((stride) => Math.floor((((turn * stride) % 1) - 0.5) * side));
      const room = me.space.room(x, y, 0);
      if (room && !room.closed && room.exits.length >= 8) return me.travel({ room: { x, y } });
    }
  },
  actions: { step: (me, { direction }) => me.step(direction) },
});

/** The example's planets, at any size. A walker's name is its number. */
export default setup.world({
  entities: [explorer, creature],
  join: ({ name }, enter) => enter("explorer", { at: NAMES[Number(name) % NAMES.length]!, state: { name } }),
});
