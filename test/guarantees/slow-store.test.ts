import { expect, onTestFinished, test, vi } from "vitest";
import { TIMES } from "../../src/base/limits.ts";
import { Capacities } from "../../src/member/capacities.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { Meadow, statusesOf, upTo, userOf } from "../support/meadow.ts";
import { box, type Player, Yard } from "../support/yard.ts";

/** Makes each call to the store take exactly this long. */
function delayStore({ sim: { cluster } }: Yard | Meadow, ms: number): void {
  const { storage, timeline } = cluster;
  storage.latencyMs = 0;
  for (const method of ["query", "commit"] as const) {
    const call = storage[method].bind(storage) as (...args: unknown[]) => void;
    storage[method] = (...args: unknown[]) => timeline.after(ms, () => call(...args));
  }
}

/** Logs them all in at once. */
async function rush({ sim }: Yard | Meadow, count: number, seconds: number): Promise<Player[]> {
  const players: Player[] = [];
  const joins = upTo(count).map((n) => sim.cluster.call({ token: `p${n}` }).joined);
  for (const joined of joins)
    joined.then(
      (player) => players.push(player as never),
      () => {},
    );
  await sim.until(() => players.length === count, seconds);
  return players;
}

test("a login and a claim each take few round trips in a row", async () => {
  const yard = new Yard({ land: {}, crypt: { instance: () => "one" } }, { sim: { workers: 1 } });
  const { sim } = yard;
  await yard.logOut(await yard.connect("bob"));
  const ann = await yard.connect();
  delayStore(yard, 1000);
  /** The whole seconds from now until a commit writes a row under such an index key. */
  const tripsUntil = async (indexKey: string, key = ""): Promise<number> => {
    const start = sim.time;
    let written = false;
    sim.cluster.storage.watchers.add(({ changes }) => {
      written ||= changes.some((change) => change.key.startsWith(key) && change.put?.indexKey.startsWith(indexKey));
    });
    await sim.until(() => written, 30);
    return Math.floor(sim.time - start);
  };
  void sim.cluster.call({ token: "new" }).joined;
  expect(await tripsUntil("to/")).toBe(3);
  void sim.cluster.call({ token: "bob" }).joined;
  expect(await tripsUntil("to/")).toBe(4);

  yard.order(ann, (me) => me.travel("crypt"));
  await tripsUntil("instances");
  // One round trip for the instance's zones, and three for the claim.
  expect(await tripsUntil("awake", keyOf.region("crypt"))).toBe(4);
});

test("20 ms to the store adds less than half to the time that durable messages take", async () => {
  const slowest = async (delayMs: number): Promise<number> => {
    const meadow = new Meadow({ workers: 2 });
    const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 200, 8)];
    delayStore(meadow, delayMs);
    const sentAt: number[] = [];
    for (const gold of upTo(40)) {
      meadow.order(ann, (me) => {
        sentAt[gold] = me.time;
        me.send(bob.me.id, "grant", { gold });
      });
      await meadow.sim.advance(0.1);
    }
    await meadow.sim.until(() => meadow.seen(bob.me.id, "grant").length === 40);
    // The first few have to search for their recipient.
    const grants = meadow.calls.filter(({ handler }) => handler === "grant").slice(10);
    return Math.max(...grants.map(({ time, value }) => time - sentAt[value as number]!));
  };
  const [near, far] = [await slowest(0), await slowest(20)];
  expect(far / near).toBeLessThan(1.5);
});

test("G10: a login does not time out in the queue, however long that is", async () => {
  const meadow: Meadow = new Meadow({
    auth: (token) => new Promise((resolve) => meadow.sim.cluster.timeline.after(4500, () => resolve(spread(token)))),
  });
  const spread = (token: string) => ({ ...userOf(token), x: 3 * Number(token.slice(1)) });
  const start = meadow.sim.time;
  await rush(meadow, 270, 40);
  expect(meadow.sim.time - start).toBeGreaterThan((2 * TIMES.loginMs) / 1000);
  expect(meadow.sim.counters).toMatchObject({ logins: 270, logins_refused: 0 });
});

test("G7: after a restart, nobody is closed for good although the queue lasts longer than a client retries", async () => {
  let delayMs = 0;
  const meadow: Meadow = new Meadow({
    gateways: 2,
    auth: (token) => new Promise((resolve) => meadow.sim.cluster.timeline.after(delayMs, () => resolve(userOf(token)))),
  });
  const { sim } = meadow;
  const ann = await sim.connect({ token: "ann", reconnectSeconds: 5 });
  const statuses = statusesOf(ann);
  delayMs = 4500;
  for (const gateway of [0, 1]) {
    // These all log in as one user, which keeps the world small.
    for (const _ of upTo(256)) sim.cluster.openRaw(gateway).send(JSON.stringify({ protocol: 2, token: "crowd" }));
  }
  await sim.advance(0.2);
  sim.breakConnection(ann);
  await sim.until(() => statuses.length === 2, 60);
  expect(statuses).toEqual(["reconnecting: unreachable", "connected"]);
});

test("parties that enter their dungeons are not refused because the store is slow", async () => {
  const yard = new Yard({ land: {}, crypt: { instance: () => "any", capacity: 4 } });
  const players = await rush(yard, 12, 10);
  delayStore(yard, 1200);
  for (const [n, player] of players.entries()) yard.order(player, (me) => me.travel("crypt", { instance: `${n % 3}` }));
  await yard.sim.until(() => players.every(({ space }) => space.name.startsWith("crypt")), 30);
  expect(players.flatMap(({ me }) => me.state.diary)).toEqual([]);
});

const CAPACITY = 40;

/** A zone that is full, and players who push against it from two regions. */
async function fullZone(waiting: number) {
  const zone = { name: "hall", shape: box(4, 100, -16, 16), properties: { capacity: CAPACITY } };
  const yard = new Yard({ land: { zones: [zone], viewRadius: 8 } });
  const players = await rush(yard, CAPACITY + waiting, 10);
  const [holders, others] = [players.slice(0, CAPACITY), players.slice(CAPACITY)];
  for (const player of holders) yard.order(player, (me) => me.travel({ x: 50, y: 8 }));
  for (const [n, player] of others.entries()) yard.order(player, (me) => me.travel({ x: 3, y: n % 2 ? 8 : -8 }));
  await yard.sim.advance(1);
  for (const { me } of others) me.move({ x: 0.2, y: 0 });
  await yard.sim.advance(3);
  const admitted = (): number => others.filter(({ me }) => me.latest.x >= 4).length;
  /** Notes the reservations that are written from now on. */
  const reservations: string[] = [];
  yard.sim.cluster.storage.watchers.add(({ changes }) => {
    for (const { key, put } of changes) {
      const seats = (put?.value as { whereabouts?: { seats: { space: unknown }[] } })?.whereabouts?.seats ?? [];
      if (seats.some(({ space }) => space === null) || key.startsWith(keyOf.capacity(""))) reservations.push(key);
    }
  });
  return { yard, holders, others, admitted, reservations };
}

test("those who wait at a full zone write nothing, and its holders are not all read again", async () => {
  const { yard, others, admitted, reservations } = await fullZone(30);
  const read = vi.spyOn(yard.sim.cluster.storage.rows, "read");
  await yard.sim.advance(3);
  const entitiesRead = read.mock.calls.map(([keys]) => keys.filter((key) => key.startsWith(keyOf.entity(""))).length);
  expect([admitted(), reservations]).toEqual([0, []]);
  expect(Math.max(...entitiesRead)).toBeLessThan(CAPACITY / 2);
  for (const { me } of others) expect(me.state.diary).toContain("refused full land hall");
});

test("a place in a full zone is taken at once, by few writes, however it was given up", async () => {
  const { yard, holders, admitted, reservations } = await fullZone(30);
  holders.at(-1)!.close();
  yard.order(holders.at(-2)!, (me) => me.travel({ x: 200, y: 8 }));
  yard.order(holders.at(-3)!, (me) => me.despawn());
  await yard.sim.until(() => admitted() === 3, 1.2);
  await yard.sim.advance(2);
  expect(admitted()).toBe(3);
  expect(reservations.length).toBeLessThan(15);
});

test("a place in a full zone is found although the news of it is lost", async () => {
  const { yard, holders, admitted } = await fullZone(1);
  const lost = vi.spyOn(Capacities.prototype, "noteVacancy").mockImplementation(() => {});
  onTestFinished(() => lost.mockRestore());
  holders.at(-1)!.close();
  await yard.sim.until(() => admitted() === 1, 6);
});

test("a conflict is logged as a takeover only if it is one", async () => {
  const yard = new Yard({ land: {} }, { sim: { workers: 2 } });
  const { sim } = yard;
  const ann = await yard.connect();
  const { storage } = sim.cluster;
  const [commit, key] = [storage.commit.bind(storage), keyOf.entity(ann.me.id)];
  await sim.advance(1);
  storage.commit = (writer, changes, done) => {
    if (!changes.some((change) => change.key === key)) return commit(writer, changes, done);
    storage.commit = commit;
    sim.cluster.timeline.after(1, () => done([key]));
  };
  await yard.run(ann, (me) => me.state.gold++);
  expect(sim.logs.filter(({ level }) => level === "warn")).toMatchObject([
    { message: expect.stringContaining("something else has changed its rows"), details: { keys: [key] } },
  ]);

  await sim.advance(3);
  sim.pauseWorker(sim.entities("hero")[0]!.worker, 5);
  await sim.advance(7);
  expect(new Set(yard.warnings.slice(1))).toEqual(new Set(["another worker has taken a region over"]));
});
