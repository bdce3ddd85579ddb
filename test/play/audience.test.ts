import { expect, test } from "vitest";
import { court } from "../support/court.ts";

test("an event reaches one player, those nearby, a zone, a space or the world, on whatever worker and gateway", async () => {
  const { join, run } = court();
  const players = [
    await join("ann", { x: 15, y: 8 }),
    await join("bob", { x: 19, y: 8 }),
    await join("ghost"),
    await join("cy", { x: 120, y: 8 }),
    await join("dee", { space: "moon", x: 15, y: 8 }),
  ];
  await run(players[0]!, (me) => {
    me.emitTo(players[4]!.spy.id, "said", { text: "one" });
    me.emitTo({ radius: 5 }, "said", { text: "near" });
    me.emit("said", { text: "own" });
    me.emitTo({ zone: "hall" }, "said", { text: "zone" });
    me.emitTo("space", "said", { text: "space" });
    me.emitTo("world", "boo");
    me.emitTo("world", "said", { text: "world" });
    me.emitTo(null, "said", { text: "nobody" });
  });
  expect(players.map(({ heard }) => heard.join(" "))).toEqual([
    "near own zone space world",
    "near zone space world",
    "space world",
    "zone space world",
    "one world",
  ]);
});

test.each([1, 20])("one entity's events come in order while it crosses borders, at %i ms a packet", async (delayMs) => {
  const { sim, join, run } = court({ delayMs });
  const players = [await join("ann"), await join("bob", { x: 50, y: 50 }), await join("cy", { x: 110, y: 100 })];
  await run(players[0]!, (me) => me.spawn("crier"), 8);
  expect(sim.counters.handoffs).toBeGreaterThan(8);
  for (const { heard } of players) expect(heard).toEqual(Array.from({ length: 100 }, (_, count) => `${count}`));
});

test("an event that cannot be sent is an error, and undoes its handler", async () => {
  const { join, run, errors } = court();
  const ann = await join("ann");
  await run(ann, (me) => [me.emit("said", { text: "lost" }), me.emitTo({ radius: 31 }, "boo")], 2);
  await run(ann, (me) => me.emitTo("everyone" as never, "boo"), 2);
  await run(ann, (me) => me.emitTo(me.id, "boo"));
  expect([ann.heard, errors()]).toEqual([
    [],
    [
      expect.stringMatching(/from 0 to 30/),
      expect.stringMatching(/not "everyone"/),
      expect.stringMatching(/spy.events has no "boo"/),
    ],
  ]);
});

test("a rule of visibility hides an entity at once, from those whom it names, also through portals", async () => {
  const { sim, join, run } = court();
  const [ann, mate, foe] = [await join("ann"), await join("mate", { x: 20, y: 8 }), await join("foe", { x: 20, y: 8 })];
  const [far, foreign] = [await join("far", "moon"), await join("foreign", { space: "moon", x: 0, y: 1000 })];
  await run(mate, (me) => Object.assign(me.state, { team: "ann" }));
  const seeing = () =>
    [mate, foe, far, foreign].map(({ entities }) =>
      [...entities.values()].some(({ x, id }) => x < 5 && id !== far.me.id && id !== foreign.me.id),
    );
  expect(seeing()).toEqual([true, true, true, true]);

  const leaks: unknown[] = [];
  for (const viewer of [foe, far]) viewer.onChange("spy", ({ state }) => state.hidden && leaks.push(viewer.me.id));
  await run(ann, (me) => Object.assign(me.state, { hidden: true }));
  expect([seeing(), leaks, ann.entities.has(ann.me.id)]).toEqual([[true, false, false, false], [], true]);

  await run(foe, (me) => Object.assign(me.state, { lantern: 10 }));
  expect(seeing()[1]).toBe(false);
  foe.spy.move({ x: -1, y: 0 });
  await sim.until(() => foe.entities.has(ann.me.id));
  expect(foe.me.x).toBeGreaterThan(9);
});

test("a rule that throws hides, and is logged", async () => {
  const { join, run, errors } = court();
  const [ann, bob] = [await join("ann"), await join("bob")];
  await run(ann, (me) => Object.assign(me.state, { team: "broken" }));
  expect([bob.entities.has(ann.me.id), errors()[0]]).toEqual([false, "spy.visible failed: no such team"]);
});

test("an action beyond its rate is refused to its caller, and neither a border nor a new login resets the count", async () => {
  const { sim, join, run } = court();
  let ann = await join("ann");
  const refusals: unknown[] = [];
  ann.onRefusal((refusal) => refusals.push(refusal));
  for (let count = 0; count < 5; count++) ann.spy.actions.shout();
  await run(ann, (me) => me.travel("moon"), 0.6);
  expect(refusals).toEqual([1, 2].map(() => ({ action: "shout", retrySeconds: 2, payload: {} })));

  ann = await join("ann");
  ann.spy.actions.shout();
  await sim.advance(2);
  expect(ann.spy.state.shouts).toBe(3);
  for (let count = 0; count < 120; count++) {
    ann.spy.actions.shout();
    await sim.advance(0.1);
  }
  expect([ann.spy.state.shouts, sim.counters.actions_refused]).toEqual([10, 116]);
});

test("a rate that was used up before the clock was set back is not owed for that much longer", async () => {
  const { sim, join } = court({ workers: 1, gateways: 1 });
  const ann = await join("ann");
  const shout = async (times: number) => {
    for (let count = 0; count < times; count++) ann.spy.actions.shout();
    await sim.advance(2.5);
    return ann.spy.state.shouts;
  };
  await shout(3);
  for (const process of [...sim.cluster.workers, ...sim.cluster.gateways]) process.skewMs -= 3_600_000;
  expect([await shout(1), await shout(2)]).toEqual([3, 4]);
});

test("one that hides as it leaves the view gives away nothing that it does once hidden", async () => {
  const { sim, join, run } = court({ workers: 1, gateways: 1 });
  const [ann, bob] = [await join("ann"), await join("bob")];
  const seen: boolean[] = [];
  ann.onChange("spy", ({ state }) => seen.push(state.hidden));
  for (let ticks = 0; ticks < 4; ticks++) {
    await run(bob, (me) => {
      me.state.hidden = false;
      me.travel({ x: 31.9, y: 8 });
    });
    expect(ann.entities.has(bob.me.id)).toBe(true);
    bob.spy.move({ x: 1, y: 0 });
    await run(bob, (me) => (me.state.hidden = true), 0.05);
    bob.spy.move({ x: 0, y: 0 });
    await sim.advance(1);
  }
  expect(seen).not.toContain(true);
});
