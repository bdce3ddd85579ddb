import { expect, test } from "vitest";
import { between, seededRandom } from "../../src/base/random.ts";
import { Range } from "../support/range.ts";

const TYPES = ["post", "wolf", "hero", "boulder"] as const;

test.each([2, 3] as const)(
  "near and nearest equal brute force while others come, move and go, in %i dimensions",
  async (dimensions) => {
    const random = seededRandom(dimensions);
    // Whole metres give ties, and distances that equal the radius. The origin is a corner of cells and of regions.
    const whole = (reach: number): number => Math.round(between(random, -reach, reach));
    const range = await new Range({ dimensions }).open();
    await range.sim.connect();
    let ties = 0;
    for (let round = 0; round < 6; round++) {
      const doomed = range.sim.entities("wolf").filter(() => random() < 0.4);
      await range.ask((me) => {
        for (const { id } of doomed) me.send(id, "die", {});
        for (let made = 0; made < 15; made++) {
          me.spawn("post", { at: { x: whole(10), y: whole(10), z: whole(2) } });
          me.spawn("wolf", { at: { x: whole(10), y: whole(10) }, state: { goal: [] } });
        }
        me.spawn("wolf", { at: { x: -9, y: -9 }, state: { goal: [9, 9] } });
        const to = { x: whole(6), y: whole(6) };
        for (const side of [-0.5, 0.5]) me.spawn("post", { at: { x: to.x + side, y: to.y } });
        me.travel(to);
      });
      await range.sim.advance(2);
      const { asker, answers } = await range.ask((me) => ({
        asker: { ...me },
        answers: TYPES.flatMap((type) =>
          [0, 5, 20].map((radius) => ({ type, radius, all: me.near(type, radius), first: me.nearest(type, radius) })),
        ),
      }));
      for (const { type, radius, all, first } of answers) {
        // A wolf that has reached its goal may still shuffle, so it is compared where the query saw it.
        const due = range.sim
          .entities(type)
          .map((other) => (type === "wolf" && all.find(({ id }) => id === other.id)) || other)
          .map(({ id, x, y, z }) => ({
            id,
            distance: Math.sqrt((x - asker.x) ** 2 + (y - asker.y) ** 2 + (dimensions - 2) * (z - asker.z) ** 2),
          }))
          .filter(({ id, distance }) => id !== asker.id && distance <= radius)
          .sort((a, b) => a.distance - b.distance || (a.id < b.id ? -1 : 1));
        expect(all.map(({ id, distance }) => ({ id, distance }))).toEqual(due);
        expect(first).toEqual(all[0]);
        if (due.length > 1 && due[0]!.distance === due[1]!.distance) ties++;
      }
    }
    expect(ties).toBeGreaterThan(0);
  },
);
