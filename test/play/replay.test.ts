import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { CLOSE_CODES, PROTOCOL_VERSION } from "../../src/protocol/wire/constants.ts";
import { court } from "../support/court.ts";
import { Decoder } from "../support/decoder.ts";
import { upTo } from "../support/meadow.ts";

type Court = ReturnType<typeof court>;

/** A player whose network the test can take away: it cannot reconnect while `offline` is set. */
async function roamer({ sim, run }: Court, name: string, place?: { x: number; y: number }) {
  const network = { offline: false };
  const { joined, lines } = sim.cluster.call({
    token: () => (network.offline ? Promise.reject(new Error("offline")) : name),
  });
  await sim.advance(2);
  const client = (await joined) as unknown as Awaited<ReturnType<Court["join"]>>;
  const heard: string[] = [];
  client.onEvent("said", ({ text }) => heard.push(text));
  if (place) await run(client, (me) => me.travel(place));
  const comeBack = async () => {
    network.offline = false;
    await sim.until(() => client.status === "connected");
    await sim.advance(1);
  };
  return Object.assign(network, { client, heard, lines, comeBack });
}

const BREAKS = ["cut", "silent", "gateway crashes", "gateway drains"] as const;

test.each([...BREAKS.map((how) => [how, 2] as const), ["cut", 1], ["silent", 1]] as const)(
  "every audience's events outlast a break (%s, %i gateways), once each and in order",
  async (how, gateways) => {
    const world = court({ gateways });
    const { sim, join, run } = world;
    const ann = await roamer(world, "ann", { x: 20, y: 8 });
    const bob = await join("bob", { x: 12, y: 8 });
    const audiences = [ann.client.me.id, { radius: 20 }, { zone: "hall" }, "space", "world"] as const;
    const sent: string[] = [];
    const speak = async () => {
      for (const audience of audiences) {
        const text = String(sent.length);
        sent.push(text);
        await run(bob, (me) => me.emitTo(audience as never, "said", { text }), 0.2);
      }
    };
    await speak();
    const line = ann.lines.at(-1)!;
    ann.offline = true;
    if (how === "silent") line.stall(60_000);
    else if (how === "cut") line.cut();
    else if (how === "gateway crashes") line.gateway.end({ how: "crashed" });
    else line.gateway.drain();
    await speak();
    await speak();
    await sim.until(() => ann.client.status === "reconnecting", 15);
    ann.offline = false;
    for (const _ of upTo(4)) await speak();
    await ann.comeBack();
    expect(ann.heard).toEqual(sent);
  },
);

test.each(upTo(6))("a mover's events survive one break after another, seed %i", async (seed) => {
  const { sim, join, run } = court({ seed, roundTripMs: 80, jitterMs: 30 });
  const [ann, bob] = [await join("ann"), await join("bob")];
  await run(bob, (me) => me.spawn("crier"), 0);
  for (const _ of upTo(20)) {
    await sim.advance(0.05 + 0.6 * sim.cluster.random());
    sim.breakConnection(ann);
  }
  await sim.advance(5);
  expect(sim.counters.logins).toBeGreaterThan(4);
  expect(bob.heard.length).toBeGreaterThan(50);
  expect(ann.heard).toEqual(bob.heard);
});

test.each(upTo(3))("under faults of every kind, no event comes twice, seed %i", async (seed) => {
  const { sim, join, run } = court({ seed });
  const [ann, bob] = [await join("ann"), await join("bob")];
  let sent = 0;
  sim.startFaults();
  for (const step of upTo(120)) {
    if (step % 8 === 0) sim.breakConnection(ann);
    await run(bob, (me) => me.emitTo(step % 2 ? "world" : { radius: 9 }, "said", { text: String(sent++) }), 0.25);
  }
  sim.heal();
  await sim.advance(10);
  // A worker that crashes during a break takes its events with it, so how many arrive depends on the faults.
  expect(ann.heard.length).toBeGreaterThan(sent / 4);
  expect(ann.heard).toEqual([...new Set(ann.heard)]);
});

test("a replay goes by where the player was when each event was sent", async () => {
  const world = court();
  const { sim, join, run } = world;
  const ann = await roamer(world, "ann", { x: 80, y: 8 });
  const [bob, cy] = [await join("bob", { x: 80, y: 9 }), await join("cy", { x: 115, y: 9 })];
  const speak = async (when: string) => {
    await run(bob, (me) => me.emitTo({ radius: 8 }, "said", { text: `start ${when}` }), 0);
    await run(cy, (me) => me.emitTo({ zone: "hall" }, "said", { text: `hall ${when}` }), 0.2);
  };
  await run(cy, (me) => me.emitTo({ zone: "hall" }, "said", { text: "a secret" }));
  ann.client.me.move({ x: 1, y: 0 });
  await sim.advance(0.2);
  ann.lines.at(-1)!.stall(60_000);
  await speak("early");
  await sim.advance(3.5);
  await speak("late");
  await sim.until(() => ann.client.status === "reconnecting", 15);
  await ann.comeBack();
  expect(ann.heard).toEqual(["start early", "hall late"]);
});

test("a session is replayed nothing from before it began, nor from another device's", async () => {
  const { sim, join, run } = court();
  const [first, bob] = [await join("ann"), await join("bob")];
  await run(bob, (me) => me.emitTo("world", "said", { text: "old" }));
  await run(first, (me) => me.emit("said", { text: "for the first" }));
  const second = await join("ann");
  sim.breakConnection(second);
  await sim.advance(3);
  expect([first.heard, second.heard, second.status]).toEqual([["old", "for the first"], [], "connected"]);
});

test("G10: a replay has a bound, keeps the newest events, and is counted when it is cut short", async () => {
  const world = court();
  const { sim, join, run } = world;
  const ann = await roamer(world, "ann");
  const bob = await join("bob");
  ann.offline = true;
  ann.lines.at(-1)!.cut();
  const texts = upTo(8000).map((n) => String(n).padEnd(40, "."));
  await run(bob, (me) => texts.map((text) => me.emitTo(ann.client.me.id, "said", { text })));
  await ann.comeBack();
  expect(ann.heard.length).toBeGreaterThan(1000);
  expect(40 * ann.heard.length).toBeLessThan(LIMITS.eventBytesPerClient);
  expect([ann.heard, sim.counters.replays_incomplete]).toEqual([texts.slice(-ann.heard.length), 1]);
});

test("a worker that does not answer holds up new events only for a while", async () => {
  const { sim, join, run } = court();
  const [ann, bob] = [await join("ann"), await join("bob")];
  sim.cluster.network.cuts.add((_from, _to, packet) => JSON.stringify(packet).includes('"kind":"replayed"'));
  sim.breakConnection(ann);
  await run(bob, (me) => me.emitTo("world", "said", { text: "hello" }), 0);
  await sim.until(() => ann.status === "reconnecting");
  await sim.until(() => ann.status === "connected");
  await run(bob, (me) => me.emitTo("world", "said", { text: "again" }), 8);
  expect([ann.heard.at(-1), sim.counters.replays_incomplete]).toEqual(["again", 1]);
});

test("a player who is kicked as it resumes still gets what it missed", async () => {
  const world = court();
  const ann = await roamer(world, "ann");
  const bob = await world.join("bob");
  ann.offline = true;
  ann.lines.at(-1)!.cut();
  await world.run(bob, (me) => me.emitTo("world", "said", { text: "missed" }));
  let lost = 0;
  world.sim.cluster.network.cuts.add(
    (_from, _to, packet) => JSON.stringify(packet).includes('"replayed"') && lost++ === 0,
  );
  ann.offline = false;
  await world.run(ann.client, (me) => [me.emit("said", { text: "last" }), me.kick("go")], 5);
  expect([ann.heard, ann.client.status, world.sim.entities().length]).toEqual([["missed", "last"], "closed", 1]);
});

test("a client written from the protocol's page resumes its events, and sees a despawn", async () => {
  const { sim, join, run } = court();
  const bob = await join("bob");
  const open = async (gateway: number, more: object) => {
    const raw = sim.cluster.openRaw(gateway);
    raw.send(JSON.stringify({ protocol: PROTOCOL_VERSION, token: "ann", ...more }));
    await sim.advance(1);
    return raw;
  };
  const decode = ([welcome, ...frames]: (string | Uint8Array)[]) => {
    const decoder = new Decoder(JSON.parse(welcome as string));
    for (const frame of frames) decoder.read(Buffer.from(frame));
    return decoder;
  };
  const first = await open(0, {});
  await run(bob, (me) => me.emitTo("space", "said", { text: "before" }));
  first.cut();
  await run(bob, (me) => me.emitTo("space", "said", { text: "during" }));
  const { welcome, cursors } = decode(first.received);
  const second = await open(1, { resume: welcome.resume, cursors: [...cursors] });
  await run(bob, (me) => [me.state.shouts++, me.despawn()]);
  expect(decode(second.received)).toMatchObject({
    events: [["said", { text: "during" }]],
    despawned: [{ id: bob.me.id, state: { shouts: 1 } }],
  });
  expect((await open(0, { cursors: [[1, "2"]] })).closes).toMatchObject([{ code: CLOSE_CODES.bad_frame }]);
});

test("a refusal that was written to a dead socket comes after the break, once", async () => {
  const world = court({ roundTripMs: 200 });
  const { client, lines, comeBack } = await roamer(world, "ann");
  const refusals: string[] = [];
  client.onRefusal(({ action }) => refusals.push(action));
  for (const _ of upTo(4)) (client.me as typeof client.spy).actions.shout();
  await world.sim.until(() => world.sim.counters.actions_refused === 1);
  for (const _ of upTo(2)) {
    lines.at(-1)!.cut();
    await world.sim.advance(1);
    await comeBack();
  }
  expect(refusals).toEqual(["shout"]);
});
