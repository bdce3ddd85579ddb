// The CPU time that a hundred wolves spend on finding their way. Run `npm run build` first.
import { between, seededRandom } from "../../dist/base/random.js";
import { boxOutline } from "../../dist/geometry/shapes.js";
import { Walls } from "../../dist/geometry/walls.js";
import { Obstacles } from "../../dist/space/paths/obstacles.js";
import { Paths } from "../../dist/space/paths/paths.js";

const [SIDE, WOLVES, TICKS, RADIUS, STRIDE] = [128, 100, 400, 0.4, 0.25];

function measure(houses, preyCount) {
  const random = seededRandom(1);
  const solids = Array.from({ length: houses }, () => {
    const [minX, minY] = [between(random, 0, SIDE), between(random, 0, SIDE)];
    const box = { minX, minY, maxX: minX + between(random, 1, 6), maxY: minY + between(random, 1, 6) };
    return { points: boxOutline(box), solid: true };
  });
  const walls = new Walls(solids, { minX: 0, minY: 0, maxX: SIDE, maxY: SIDE });
  const paths = new Paths(new Obstacles(walls, null));
  const near = ({ x, y }, reach) => ({
    ...walls.nearestFree(x + between(random, -reach, reach), y + between(random, -reach, reach), RADIUS),
    z: 0,
  });
  const prey = Array.from({ length: preyCount }, () => ({ ...near({ x: SIDE / 2, y: SIDE / 2 }, 30), heading: 0 }));
  const wolves = Array.from({ length: WOLVES }, (_, index) => near(prey[index % preyCount], 20));
  const times = [];
  let found = 0;
  for (let tick = 0; tick < TICKS; tick++) {
    for (const body of prey) {
      if (tick % 40 === 0) body.heading = between(random, 0, 2 * Math.PI);
      walls.slide(body, STRIDE * Math.cos(body.heading), STRIDE * Math.sin(body.heading), RADIUS);
    }
    const before = process.cpuUsage();
    const ways = wolves.map((wolf, index) => paths.find(wolf, prey[index % preyCount], RADIUS));
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
    wolves.forEach((wolf, index) => {
      const [next] = ways[index] ?? [];
      const metres = next ? Math.hypot(next.x - wolf.x, next.y - wolf.y) : 0;
      const share = Math.min(1, STRIDE / metres);
      if (next) found++;
      // One that has caught up begins again, since a straight run costs next to nothing.
      if (!next || (ways[index].length === 1 && metres < 3)) wolves[index] = near(prey[index % preyCount], 20);
      else walls.slide(wolf, (next.x - wolf.x) * share, (next.y - wolf.y) * share, RADIUS);
    });
  }
  const meanMs = times.reduce((sum, ms) => sum + ms) / TICKS;
  return { houses, prey: preyCount, firstTickMs: times[0], meanMs, found: found / WOLVES / TICKS };
}

console.table([measure(60, 1), measure(60, 10), measure(60, 100), measure(250, 1), measure(250, 10)]);
