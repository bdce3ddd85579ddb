import { expect, expectTypeOf, test } from "vitest";
import { between, seededRandom } from "../../src/base/random.ts";
import { mapWith, Range } from "../support/range.ts";

const STEP = 0.004;
const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

function toSegment(x: number, y: number, [ax = 0, ay = 0, bx = 0, by = 0]: number[]): number {
  const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2);
  const share = Math.max(0, Math.min(1, along));
  return Math.sqrt((x - ax - share * (bx - ax)) ** 2 + (y - ay - share * (by - ay)) ** 2);
}

test.each([2, 3] as const)("rays equal brute force across borders, in %i dimensions", async (dimensions) => {
  const random = seededRandom(dimensions);
  const near = (middle: number, reach: number): number => middle + between(random, -reach, reach);
  const walls = upTo(8).map(() =>
    [near(32, 20), near(32, 20)].flatMap((_, i, [x, y]) => [near(x!, 3 * i), near(y!, 3 * i)]),
  );
  const range = await new Range({ map: mapWith(...walls), dimensions }).open();
  await range.ask((me) => {
    for (const i of upTo(30))
      me.spawn(i < 5 ? "boulder" : "post", { at: { x: near(32, 22), y: near(32, 22), z: near(0, 1) } });
  });
  const kinds = new Set<string>();
  for (const at of [{ x: 32, y: 32 }, ...upTo(5).map(() => ({ x: near(32, 10), y: near(32, 10) }))]) {
    await range.ask((me) => me.travel(at));
    await range.sim.advance(1);
    const things = range.sim.entities().filter(({ type }) => type !== "hero");
    const rays = await range.ask((me) =>
      upTo(15).map((i) => {
        const [angle, radius, length, dz] = [near(0, 4), i % 2 ? 0 : near(0.2, 0.15), near(15, 4), near(0, 1)];
        const to = { x: me.x + length * Math.cos(angle), y: me.y + length * Math.sin(angle), z: me.z + dz };
        return { from: { x: me.x, y: me.y, z: me.z }, to, radius, hit: me.ray(to, { radius }) };
      }),
    );
    for (const { from, to, radius, hit } of rays) {
      const [dx, dy, dz] = [to.x - from.x, to.y - from.y, (dimensions - 2) * (to.z - from.z)];
      const length = Math.hypot(dx, dy, dz);
      /** The gap to the nearest thing, this far along. */
      const gapAt = (metres: number): { gap: number; id: string | null } => {
        const [x, y, z] = [
          from.x + (dx * metres) / length,
          from.y + (dy * metres) / length,
          from.z + (dz * metres) / length,
        ];
        let nearest = {
          gap: Math.min(...walls.map((wall) => toSegment(x, y, wall))) - radius,
          id: null as string | null,
        };
        for (const thing of things) {
          const apart = Math.hypot(x - thing.x, y - thing.y, (dimensions - 2) * (z - thing.z));
          const gap = apart - radius - (thing.type === "post" ? 0.5 : 2);
          if (gap < nearest.gap) nearest = { gap, id: thing.id };
        }
        return nearest;
      };
      let metres = 0;
      while (metres <= length && gapAt(metres).gap > 1e-6) metres += Math.max(gapAt(metres).gap, 1e-6);
      kinds.add(hit ? (hit.entity?.type ?? "wall") : "nothing");
      if (metres > length) expect(hit).toBeUndefined();
      else expect(Math.abs(hit!.distance - metres)).toBeLessThan(STEP);
      if (hit && metres > 0) expect(hit.entity?.id ?? null).toBe(gapAt(metres).id);
    }
  }
  expect([...kinds].sort()).toEqual(["boulder", "nothing", "post", "wall"]);
});

test("a ray meets the terrain where brute force does", async () => {
  const range = await new Range({ terrain: (x, y) => 3 * Math.sin(x / 3) * Math.cos(y / 2) }).open();
  const pairs = await range.ask((me) =>
    upTo(40).map((angle) => {
      const [dx, dy] = [18 * Math.cos(angle), 18 * Math.sin(angle)];
      const dz = me.space.heightAt(me.x + dx, me.y + dy) - me.z;
      const isUnder = (at: number): boolean =>
        me.z + 1.001 + dz * at < me.space.heightAt(me.x + dx * at, me.y + dy * at);
      const steps = upTo(3000).find((step) => isUnder(step / 3000));
      return [me.ray({ x: me.x + dx, y: me.y + dy })?.distance ?? -1, steps === undefined ? -1 : (18 * steps) / 3000];
    }),
  );
  for (const [found, expected] of pairs) expect(found).toBeCloseTo(expected!, 1);
  expect(new Set(pairs.map(([found]) => found === -1)).size).toBe(2);
});

test("a ray stops at a room's wall, and does not see the level above", async () => {
  const range = await new Range({
    rooms: { size: 8, biome: () => "cave", generate: (room) => void (room.x === 1 && room.block("e")) },
  }).open();
  await range.ask((me) => me.spawn("post", { at: { x: 8, y: 4, z: 8 } }));
  await range.sim.advance(0.5);
  const hit = await range.ask((me) => me.ray({ x: 20, y: 4 }, { radius: 0.5 }));
  expect(hit).toMatchObject({ x: expect.closeTo(15.5, 3), distance: expect.closeTo(11.5, 3), entity: null });
});

test("a ray hits only the types that it names, and none that it ignores", async () => {
  const range = await new Range().open();
  const [first, second] = await range.ask((me) => [10, 18].map((x) => me.spawn("post", { at: { x, y: 4 } })));
  const ghost = await range.ask((me) => me.spawn("ghost", { at: { x: 6, y: 4 } }));
  await range.sim.advance(0.5);
  const found = await range.ask((me) => {
    const to = { x: 23, y: 4 };
    expectTypeOf(me.ray(to, { types: ["post", "wolf"] })?.entity?.type).toEqualTypeOf<"post" | "wolf" | undefined>();
    const options = [{}, { ignore: [first!, null] }, { types: [] }, { types: ["ghost"], radius: 0.1 }] as const;
    return options.map((each) => me.ray(to, each)?.entity?.id);
  });
  expect(found).toEqual([first, second, undefined, ghost]);
});

test("a ray beyond the query radius is refused, and one that reaches it sees what bulges in from beyond", async () => {
  const range = await new Range().open();
  const boulder = await range.ask((me) => me.spawn("boulder", { at: { x: 25.5, y: 4 } }));
  await range.sim.advance(0.5);
  expect((await range.ask((me) => me.ray({ x: 24, y: 4 })))?.entity?.id).toBe(boulder);
  await expect(range.ask((me) => me.ray({ x: 24.1, y: 4 }))).rejects.toThrow(/queryRadius/);
  await expect(range.ask((me) => me.ray({ x: 24, y: 4 }, { radius: 1 }))).rejects.toThrow(/queryRadius/);
  await expect(range.ask((me) => me.ray({ x: Number.NaN, y: 4 }))).rejects.toThrow(/a point's x/);
});
