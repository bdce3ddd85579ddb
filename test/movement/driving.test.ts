import { fly, type Movement, walk } from "marchland";
import { expect, test } from "vitest";
import { arena, dashing, rangeOf, walking } from "../support/arena.ts";

const hopping = walk({ speed: 9, speedScale: "pace", jumpHeight: 1, maxSlope: 1 });
const flying = fly({ thrust: 20, drag: 2 });

test("a client without the game predicts a speed scale, a push and a jump, but no custom movement", async () => {
  const { me, draw, hit } = await arena(hopping, { hasGame: false });
  hit({ pace: 0.5, y: 4, seconds: 4 });
  await draw(0.5);
  me.move({ x: 1 });
  me.press("jump");
  const frames = await draw(4);
  expect([frames[1]!.vx > 3, frames[1]!.z > 0]).toEqual([true, true]);
  expect(rangeOf(frames, "correction").max).toBeLessThan(1e-4);

  const custom = await arena(dashing, { hasGame: false });
  custom.me.move({ x: 1 });
  expect(rangeOf(await custom.draw(0.1), "vx").max).toBe(0);
});

test.each<[string, Movement, Movement, object, string?]>([
  ["walks and jumps", hopping, hopping, { x: 1, y: 0.2 }, "jump"],
  ["flies", flying, flying, { forward: 1, yaw: 0.05, roll: 0.3 }],
  ["dashes", dashing, dashing, { x: 1 }, "dash"],
])(
  "a vehicle that %s is predicted for its driver, with a passenger, across borders",
  async (_, own, cart, input, button) => {
    const { sim, client, me, draw } = await arena(own, { cart, hasGame: cart === dashing });
    me.actions.drive();
    await draw(1);
    const passenger = await sim.connect();
    passenger.me.actions.board();
    await draw(1.5);
    const vehicle = [...client.entities.values()].find(({ type }) => type === "cart")!;
    const apart = (a: typeof vehicle, b: typeof vehicle) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
    const seated = () => {
      expect(apart(me, vehicle)).toBeCloseTo(1.5, 5);
      expect(apart(client.entities.get(passenger.me.id)!, vehicle)).toBeCloseTo(1, 5);
    };
    const { x } = vehicle;
    me.move(input);
    const frames = await draw(0.1, seated);
    expect([vehicle.x > x + 0.02, vehicle.latest.x]).toEqual([true, expect.closeTo(x, 1)]);
    for (let press = 0; press < 6; press++) {
      if (button) me.press(button);
      frames.push(...(await draw(1.05, seated)));
    }
    expect(rangeOf(frames, "correction").max).toBeLessThan(0.01);
    expect(sim.counters.handoffs).toBeGreaterThan(5);
    if (button === "jump") expect(rangeOf(frames, "z").max).toBeCloseTo(2, 1);
    if (button === "dash") expect(sim.entities("cart")[0]!.state.presses).toBe(6);
    expect(sim.violations).toEqual([]);
  },
);

test("a slowed vehicle is not drawn going back, and its driver is predicted on foot again after getting off", async () => {
  const { sim, client, me, draw, hit } = await arena(walking, { cart: hopping });
  me.actions.drive();
  await draw(1);
  sim.breakConnection(client);
  await draw(2);
  me.move({ x: 1 });
  await draw(1);
  hit({ pace: 0.4 });
  expect(rangeOf(await draw(2), "vx").min).toBeGreaterThan(2);
  me.actions.alight();
  await draw(1);
  const frames = await draw(1);
  expect(frames.at(-1)!.vx).toBeCloseTo(6, -0.5);
  expect(rangeOf(frames, "correction").max).toBeLessThan(1e-4);
});
