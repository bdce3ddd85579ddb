import { describe, expect, test } from "vitest";
import { WatchAudit } from "../../src/testing/audits/watches.ts";
import { channels, LOBBY } from "../support/channels.ts";
import { typeErrors } from "../support/compile.ts";
import { Decoder } from "../support/decoder.ts";

describe("a service", () => {
  test("is shown before it has a row, makes none, and stays in memory only while it is watched", async () => {
    const { sim, join, rows } = channels();
    const ada = await join("ada", LOBBY);
    const changes: unknown[] = [];
    ada.client.onWatchedChange("channel", ({ id }, fields) => changes.push([id, fields]));
    expect(ada.client.watched.get(LOBBY)).toEqual({ id: LOBBY, type: "channel", state: { lines: [], locked: false } });
    await sim.advance(35);
    expect(rows().filter(({ key }) => key.includes("channel"))).toEqual([]);
    ada.say("hello");
    await sim.advance(40);
    expect([ada.state().lines, changes, sim.services().length]).toEqual([["hello"], [[LOBBY, ["lines"]]], 1]);
    ada.me.actions.unwatch({ id: LOBBY });
    await sim.advance(33);
    expect([ada.calls, ada.client.watched.size, sim.services()]).toEqual([["+channel", "-channel"], 0, []]);
    expect(sim.cluster.gateways.map(({ member }) => member!.gauges().watched)).toEqual([0, 0]);
  });

  test("costs what changes, once for each gateway", async () => {
    const { sim, join } = channels();
    const all = [];
    for (let number = 0; number < 8; number++) all.push(await join(`user ${number}`, LOBBY));
    all[0].say("fill");
    await sim.advance(2);
    const sizes: number[] = [];
    sim.cluster.network.cuts.add((_from, _to, { messages }) => {
      for (const { targets } of messages) for (const { fields } of targets ?? []) sizes.push(fields.length);
      return false;
    });
    const before = all[7].client.stats.bytesReceived;
    all[0].say("one more");
    await sim.advance(1);
    expect(all.map(({ state }) => state().lines.slice(1999))).toEqual(Array(8).fill(["line number 1999", "one more"]));
    expect(sizes).toHaveLength(2);
    expect(Math.max(...sizes)).toBeLessThan(25);
    expect(all[7].client.stats.bytesReceived - before).toBeLessThan(80);
  });

  test("that is deleted leaves the map, and its watchers do not see the next one with its key", async () => {
    const { sim, join, watchesOf } = channels();
    const [ada, bob] = [await join("ada", LOBBY), await join("bob", LOBBY)];
    ada.say("hello");
    await sim.advance(3);
    bob.client.close();
    await sim.advance(1);
    ada.say("close");
    await sim.advance(3);
    expect([ada.state(), ada.heard.at(-1), watchesOf(ada)]).toEqual([undefined, `${LOBBY}: close`, []]);
    const back = await join("bob");
    await sim.advance(33);
    expect([back.calls, watchesOf(back)]).toEqual([[], []]);
    ada.say("anew");
    await sim.advance(2);
    expect([ada.state(), ada.heard.length]).toEqual([undefined, 2]);
    ada.me.actions.watch({ id: LOBBY });
    await sim.until(() => ada.state()?.lines[0] === "anew");
  });
});

test("a client whose frames were skipped gets whole states again, a few in each frame", async () => {
  const { sim, join } = channels();
  const ids = ["a", "b", "c"].map((key) => `channel.@${key}`);
  const bob = await join("bob");
  const sizes: number[] = [];
  const { joined, lines } = sim.cluster.call({ token: "ada" }, ({ length }) => sizes.push(length));
  await sim.advance(3);
  const ada = await joined;
  for (const id of ids) ada.me.actions.watch({ id });
  await sim.advance(1);
  lines[0]!.buffered = 1e6;
  for (const what of ["one", "two", "fill", "three"]) {
    for (const id of ids) bob.say(what, id);
    await sim.advance(0.5);
  }
  expect(sim.counters.frames_skipped).toBeGreaterThan(0);
  lines[0]!.buffered = 0;
  await sim.advance(0.5);
  expect(ids.map((id) => ada.watched.get(id).state.lines.length)).toEqual([2003, 2003, 2003]);
  expect(sizes.filter((size) => size > 30_000)).toHaveLength(3);
});

test("while nobody watches, nothing about watches is sent or stored", async () => {
  const { sim, join, rows } = channels();
  const keys = new Set<string>();
  sim.cluster.network.cuts.add((_from, _to, { messages }) => {
    for (const each of messages.flatMap((message) => [message, ...(message.ownerUpdates ?? [])]))
      for (const key of [...Object.keys(each), each.kind]) keys.add(key);
    return false;
  });
  const ada = await join("ada");
  ada.say("hello");
  await sim.advance(3);
  const found = (): string[] => ["targets", "watches", "watchReport"].filter((key) => keys.has(key));
  expect([found(), rows().filter(({ value }) => value?.player?.watches)]).toEqual([[], []]);
  ada.me.actions.watch({ id: LOBBY });
  await sim.until(() => found().length === 3);
});

describe("an entity", () => {
  test("is followed across borders and spaces, offline and back, without a blink", async () => {
    const { sim, join } = channels();
    let bob = await join("bob");
    const ada = await join("ada", bob.me.id);
    const hurt = async (health: number): Promise<void> => {
      bob.me.actions.hurt();
      await sim.until(() => ada.state(bob.me.id).health === health, 1);
    };
    ada.me.move({ x: -1, y: 0 });
    bob.me.move({ x: 1, y: 0 });
    for (let health = 99; health > 90; health--) await hurt(health).then(() => sim.advance(1));
    bob.me.actions.leave({ x: 900 });
    await sim.advance(2);
    await hurt(90);
    bob.client.close();
    await sim.advance(5);
    const eve = await join("eve", bob.me.id);
    expect(eve.state(bob.me.id)).toEqual({ health: 90, shy: false });
    bob = await join("bob");
    await hurt(89);
    expect(ada.calls).toEqual(["+hero"]);
    expect(sim.counters.handoffs).toBeGreaterThan(4);
  });

  test.each(["statue", "moth"])("a %s is shown while its region sleeps, until it despawns", async (type) => {
    const { sim, join, idOf, ticks, watchesOf } = channels();
    const ada = await join("ada");
    await sim.advance(6);
    const id = idOf(type);
    ada.me.actions.watch({ id });
    await sim.advance(2);
    const count = (): number => ada.state(id).flaps ?? ada.state(id).chips.length - 500;
    expect([count(), sim.entities(type)]).toEqual([0, []]);
    ada.say("touch", id);
    await sim.until(() => count() === 1, 3);
    await sim.advance(10);
    expect([count(), sim.entities(type), ticks.statue]).toEqual([1, [], 0]);
    ada.say("close", id);
    await sim.until(() => !ada.state(id), 4);
    await sim.advance(33);
    expect([ada.calls, watchesOf(ada)]).toEqual([[`+${type}`, `-${type}`], []]);
  });

  test("whose row is deleted behind the workers' backs leaves the map", async () => {
    const { sim, join } = channels();
    const bob = await join("bob");
    const ada = await join("ada", bob.me.id);
    bob.client.close();
    await sim.advance(5);
    const { key, version } = sim.cluster.storage.rows.peek(`entity/${bob.me.id}`)!;
    sim.cluster.storage.rows.commit([{ key, expect: version, put: null }]);
    await sim.until(() => ada.client.watched.size === 0, 21);
  });
});

describe("what a client may know", () => {
  test("`visible` decides about state and events, by the target's fields and the viewer's", async () => {
    const { sim, join } = channels();
    const [ada, bob] = [await join("ada", LOBBY), await join("bob", LOBBY)];
    bob.me.actions.toggle({ field: "pass" });
    for (const what of ["lock", "secret"]) bob.say(what);
    await sim.advance(1);
    expect([ada.state(), ada.heard, bob.heard.length]).toEqual([undefined, [], 2]);
    ada.me.actions.toggle({ field: "pass" });
    await sim.advance(1);
    expect(ada.state()).toEqual({ lines: ["secret"], locked: true });
  });

  test("`distance` is infinite, but a player always sees itself", async () => {
    const { sim, join } = channels();
    const bob = await join("bob");
    const ada = await join("ada", bob.me.id);
    bob.me.actions.watch({ id: bob.me.id });
    bob.me.actions.toggle({ field: "shy" });
    await sim.advance(1);
    expect([ada.client.entities.has(bob.me.id), ada.state(bob.me.id)]).toEqual([true, undefined]);
    expect(bob.state(bob.me.id)).toEqual({ health: 100, shy: true });
  });

  test("the independent decoder reads the frames, which hold no private or server field", async () => {
    const { sim, join, idOf } = channels();
    const bob = await join("bob");
    const frames: Buffer[] = [];
    let view: Decoder;
    const { joined } = sim.cluster.call({ token: "ada" }, (data) => {
      if (typeof data !== "string") view.read(frames[frames.push(Buffer.from(data)) - 1]!);
      else view ??= new Decoder(JSON.parse(data));
    });
    await sim.advance(3);
    const { me } = await joined;
    for (const id of [LOBBY, bob.me.id, idOf("statue")]) me.actions.watch({ id });
    await sim.advance(2);
    for (const what of ["one", "two", "reply"]) me.actions.order({ id: LOBBY, what });
    me.actions.unwatch({ id: idOf("statue") });
    await sim.advance(1);
    expect(Object.fromEntries([...view.watched.values()].map(({ id, state }) => [id, state]))).toEqual({
      [LOBBY]: { lines: ["one", "two"], locked: false },
      [bob.me.id]: { health: 100, shy: false },
    });
    expect(view.events).toEqual([
      ["said", { text: "one" }, LOBBY],
      ["said", { text: "two" }, LOBBY],
      ["whisper", { text: "reply" }, LOBBY],
    ]);
    expect(Buffer.concat(frames).toString("latin1")).not.toMatch(/SERVER|PRIVATE/);
  });

  test("a handler that fails, a bad id and a watch too many change nothing", async () => {
    const { sim, join, watchesOf } = channels();
    const ada = await join("ada");
    const failures = [
      [() => ada.me.actions.watchAndFail({ id: LOBBY }), /no entry/],
      [() => ada.me.actions.watch({ id: "dragon.1.abc" }), /id of an entity or a service, not "dragon.1.abc"/],
      [() => ada.me.actions.watchMany({ count: 129 }), /only 128 watches/],
      [() => ada.say("misaddress"), /for a player's id or "world", not "space"/],
      [() => ada.say("misname"), /channel has no event "whisper"/],
    ] as const;
    for (const [act, message] of failures) {
      act();
      await sim.advance(1.5);
      expect(sim.logs.at(-1)!.message).toMatch(message);
    }
    expect([ada.calls, ada.heard, watchesOf(ada)]).toEqual([[], [], []]);
    ada.me.actions.watchMany({ count: 128 });
    await sim.until(() => ada.client.watched.size === 128);
  });
});

describe("a service's events", () => {
  test("go to its watchers, to one player or to the world, and name their sender", async () => {
    const { sim, join } = channels();
    const [ada, bob] = [await join("ada", LOBBY), await join("bob")];
    for (const what of ["hello", "reply", "announce"]) bob.say(what);
    await sim.advance(1);
    expect(ada.heard).toEqual([`${LOBBY}: hello`, `${LOBBY}: announce`]);
    expect(bob.heard).toEqual([`${LOBBY} whispers reply`, `${LOBBY}: announce`]);
  });

  test.each(["connection", "gateway"])("that a broken %s loses are replayed, and no others", async (what) => {
    const { sim, join } = channels({ roundTripMs: 200 });
    const [ada, bob] = [await join("ada"), await join("bob")];
    bob.say("before the watch");
    await sim.advance(1);
    for (const id of [LOBBY, bob.me.id]) ada.me.actions.watch({ id });
    await sim.advance(1);
    const item = ada.client.watched.get(LOBBY);
    for (const text of ["missed", "reply"]) bob.say(text);
    if (what === "gateway") sim.crashGateway(0);
    else sim.breakConnection(ada.client);
    await sim.advance(8);
    expect([ada.heard, ada.state().lines]).toEqual([[`${LOBBY}: missed`], ["before the watch", "missed"]]);
    expect(ada.client.watched.get(LOBBY)).toBe(item);
    expect(ada.calls.sort()).toEqual(["+channel", "+hero"]);
  });
});

describe("a watch lasts", () => {
  test("through a logout, and one that ends while the connection is broken leaves the map", async () => {
    const { sim, join } = channels({ roundTripMs: 400 });
    (await join("ada", LOBBY)).client.close();
    await sim.advance(40);
    const ada = await join("ada");
    await sim.until(() => ada.state());
    ada.me.actions.unwatch({ id: LOBBY });
    await sim.advance(0.3);
    sim.breakConnection(ada.client);
    await sim.advance(5);
    expect(ada.calls).toEqual(["+channel", "-channel"]);
  });

  test.each(["crashWorker", "drainWorker"] as const)("through %s at either end, without a blink", async (fault) => {
    const { sim, join } = channels({ workers: 3 });
    const ada = await join("ada", LOBBY);
    for (const [round, find] of [() => sim.services()[0], () => sim.entities("hero")[0]].entries()) {
      ada.say("before");
      await sim.advance(2);
      sim[fault](find()!.worker);
      await sim.advance(6);
      ada.say("after");
      await sim.until(() => ada.state().lines.length === 2 * round + 2, 2);
    }
    expect([ada.calls, sim.violations]).toEqual([["+channel"], []]);
  });

  test.each([1, 2, 3, 4])("through faults of every kind, and shows the true state, seed %i", async (seed) => {
    const { sim, join, idOf } = channels({ seed, workers: 3 });
    const bob = await join("bob", LOBBY);
    const ada = await join("ada", LOBBY, bob.me.id, idOf("statue"));
    await sim.advance(1);
    sim.startFaults();
    for (let step = 0; step < 60; step++) {
      bob.say(`line ${step}`);
      bob.me.actions.hurt();
      if (step % 12 === 0) bob.say("chip", idOf("statue"));
      if (step % 7 === 0) bob.me.actions.leave({ x: 40 * step });
      await sim.advance(0.4);
    }
    sim.heal();
    await sim.advance(20);
    expect([ada.client.status, ada.client.watched.size]).toEqual(["connected", 3]);
    expect([...new WatchAudit(sim.cluster, [ada, bob]).findings(), ...sim.violations]).toEqual([]);
  });
});

test("the client's map, its listeners and a service's events are typed", () => {
  const code = `
import { defineGame, entity, service, t } from "marchland";
import { connect } from "marchland/client";
import { defineSetup } from "marchland/server";

const game = defineGame({
  entities: { hero: entity({ player: true, state: { guild: t.ref("guild") }, events: { paid: { gold: t.u8() } } }) },
  services: { guild: service({ state: { bank: t.u32(), pin: t.u32().private() }, events: { won: { war: t.u8() } } }) },
});
const client = await connect(game, "ws://localhost:4000");
const guild = client.watched.get(client.me.state.guild);
guild?.state.bank.toFixed();
// @ts-expect-error
guild?.state.pin;
client.onEvent("won", ({ war }, sender) => war + client.watched.get(sender)!.state.bank);
// @ts-expect-error
client.onEvent("paid", (_, sender) => sender.length);
// @ts-expect-error
client.onEvent("lost", () => {});
client.eachWatched("guild", ({ state }) => state.bank);
// @ts-expect-error
client.onWatchedChange("guild", (_, fields) => fields.includes("bnak"));
defineSetup(game, { spaces: { land: {} } }).service("guild", {
  start: (me) => {
    me.emit("won", { war: 1 });
    me.emitTo("world", "paid", { gold: 1 });
    // @ts-expect-error
    me.emit("paid", { gold: 1 });
    // @ts-expect-error
    me.emitTo("world", "won", { gold: 1 });
  },
});`;
  expect(typeErrors({ "watching.ts": code })).toEqual([]);
});
