import { defineGame, entity, t, walk } from "marchland";
import { defineSetup, type SpaceOptions, type World } from "marchland/server";
import { heightAt, side, speed, viewRadius, Walker } from "../../walk/plaza.js";

const game = defineGame({
  entities: {
    walker: entity({ player: true, state: { name: t.string(24) }, movement: walk({ speed, radius: 0.4 }) }),
  },
});

export function plazaWith(options: Pick<SpaceOptions, "voice">): World {
  // The size of a region comes from `--unit`.
  const setup = defineSetup(game, {
    spaces: {
      plaza: { bounds: { minX: 0, minY: 0, maxX: side, maxY: side }, viewRadius, terrain: heightAt, ...options },
    },
  });

  return setup.world({
    entities: [],
    join: (user, enter) => {
      const { x, y } = new Walker(user.name);
      return enter("walker", { at: { space: "plaza", x, y }, state: { name: user.name } });
    },
  });
}

export default plazaWith({});
