import { expect, test, vi } from "vitest";
import { SimulatedWebSocket } from "../../src/testing/simulator/websocket.ts";
import { arena, dashing, rangeOf } from "../support/arena.ts";

test("each of several presses within one tick gets a step of its own, and the held input stays", async () => {
  const { me, draw, onServer } = await arena(dashing);
  me.move({ y: 1 });
  for (let press = 0; press < 5; press++) me.press("dash");
  const frames = await draw(2);
  expect([onServer().state.presses, me.predicted("presses")]).toEqual([5, 5]);
  expect(frames.at(-1)!.vy).toBeCloseTo(6, -0.5);
  expect(rangeOf(frames, "correction").max).toBeLessThan(1e-4);
});

test("a press in every tick is taken in the tick that the client has predicted, through handoffs", async () => {
  const { sim, me, draw, onServer } = await arena(dashing);
  me.move({ x: 1 });
  const frames = [];
  for (let press = 0; press < 160; press++) {
    me.press("dash");
    frames.push(...(await draw(press % 4 ? 0.04 : 0.06)));
  }
  await draw(0.5);
  expect(rangeOf(frames, "correction").max).toBeLessThan(1e-4);
  expect([onServer().state.presses, sim.counters.handoffs > 2]).toEqual([160, true]);
});

test("a press counts once, whenever the connection breaks", async () => {
  const { sim, client, me, draw, onServer } = await arena(dashing);
  me.move({ x: 1 });
  for (let round = 0; round < 8; round++) {
    me.press("dash");
    await draw(round * 0.03);
    sim.breakConnection(client);
    me.press("dash");
    await draw(2);
  }
  expect([onServer().state.presses, me.predicted("presses")]).toEqual([16, 16]);
});

test("a press does not wait behind delayed actions, and counts once although handoffs send it again", async () => {
  const { sim, me, draw, onServer } = await arena(dashing);
  me.move({ x: 1 });
  for (let count = 0; count < 700; count++) me.actions.wave();
  for (let press = 1; press <= 20; press++) {
    me.press("dash");
    await draw(0.25, () => expect(me.predicted("presses")).toBe(press));
    await sim.until(onServer);
    expect(onServer().state.presses).toBe(press);
  }
  expect([sim.counters.actions_delayed > 0, sim.counters.handoffs > 1]).toEqual([true, true]);
  await draw(6);
  expect([me.state.presses, me.predicted("presses"), sim.violations]).toEqual([20, 20, []]);
});

test("with UDP, a press passes a stalled WebSocket, and counts once when that delivers it again", async () => {
  const { client, me, draw, onServer } = await arena(dashing, { connect: { transport: "udp" } });
  const send = vi.spyOn(SimulatedWebSocket.prototype, "send");
  me.press("dash");
  const socket = send.mock.contexts[0] as SimulatedWebSocket;
  send.mockRestore();
  await draw(1);
  expect(client.transport).toBe("udp");
  socket.stall(1000);
  me.press("dash");
  await draw(0.3);
  expect(onServer().state.presses).toBe(2);
  await draw(2);
  expect([onServer().state.presses, me.predicted("presses")]).toEqual([2, 2]);
});
