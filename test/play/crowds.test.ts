import { defineGame, entity, t, walk } from "marchland";
import type { Transport } from "marchland/client";
import { defineSetup, messageTrigger } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { box } from "../support/yard.ts";

const dancer = entity({ state: { beats: t.u32() }, movement: walk({ speed: 2 }) });
const game = defineGame({
  entities: { guest: entity({ player: true, movement: walk({ speed: 3 }) }), dancer, star: dancer },
});

/** A client with datagrams gets a frame on every tick, and one without may extrapolate. */
const TRANSPORTS: Transport[] = ["tcp", "udp"];

/** Dancers who turn and change a field on every tick, in a ring 3 to 60 m from where guests begin. */
async function ball(space: object, count = 300, transport: Transport = "tcp") {
  const music = { playing: true };
  const setup = defineSetup(game, { spaces: { hall: { unit: 64, ...space } } });
  const tick = (me: { time: number; state: { beats: number }; move(input: { x: number; y: number }): void }) => {
    if (music.playing) me.state.beats++;
    me.move(music.playing ? { x: Math.cos(me.state.beats / 5), y: Math.sin(me.state.beats / 5) } : { x: 0, y: 0 });
  };
  const world = setup.world({
    entities: [setup.entity("dancer", { tick }), setup.entity("star", { tick, importance: 100 })],
    join: (_, enter) => enter("guest"),
    populate: {
      hall: (hall) => {
        hall.spawn("star", { at: { x: 55, y: 0 } });
        for (let index = 0; index < count; index++) {
          const metres = 3 + (57 * index) / count;
          hall.spawn("dancer", { at: { x: metres * Math.cos(index), y: metres * Math.sin(index) } });
        }
      },
    },
  });
  const sim = simulate(world);
  const client = await sim.connect({ transport });
  await sim.advance(6);
  const updates = new Map<string, number>();
  client.onChange("*", ({ id }) => updates.set(id, (updates.get(id) ?? 0) + 1));
  const updatesOf = (type: string, from: number, to: number) =>
    [...client.entities.values()].flatMap(({ id, x, y, type: its }) =>
      its === type && Math.hypot(x, y) >= from && Math.hypot(x, y) < to ? (updates.get(id) ?? 0) : [],
    );
  return { sim, client, music, updatesOf };
}

test.each(TRANSPORTS)(
  "within a budget, near and important entities update every tick, far ones less often, and none starves: %s",
  async (transport) => {
    const { sim, client, updatesOf } = await ball({ viewBytesPerSecond: 14_000 }, 300, transport);
    const before = client.stats.bytesReceived;
    await sim.advance(10);
    expect((client.stats.bytesReceived - before) / 10).toBeLessThan(15_000);
    expect((client.stats.bytesReceived - before) / 10).toBeGreaterThan(11_000);
    expect(new Set([...updatesOf("dancer", 0, 5), ...updatesOf("star", 0, 99)])).toEqual(new Set([200]));
    expect(Math.min(...updatesOf("dancer", 0, 99))).toBeGreaterThanOrEqual(3);
    expect(Math.max(...updatesOf("dancer", 50, 99))).toBeLessThan(Math.min(...updatesOf("dancer", 12, 16)));
  },
);

test("with bandwidth to spare, everyone updates every tick", async () => {
  const { sim, updatesOf } = await ball({}, 40);
  await sim.advance(2);
  expect(new Set(updatesOf("dancer", 0, 99))).toEqual(new Set([40]));
});

test("G8: those who fell out of step are put right without a leap, and exactly once all is still", async () => {
  const { sim, client, music } = await ball({ viewBytesPerSecond: 3000 }, 100);
  const last = new Map<string, { x: number; y: number }>();
  let longest = 0;
  for (let frame = 0; frame < 450; frame++) {
    await sim.advance(0.02);
    client.update();
    music.playing = frame < 200;
    for (const { id, x, y } of client.entities.values()) {
      const from = last.get(id) ?? { x, y };
      if (frame > 5) longest = Math.max(longest, Math.hypot(x - from.x, y - from.y));
      last.set(id, { x, y });
    }
  }
  expect(longest).toBeLessThan(0.5);
  for (const { id, x, y, state } of sim.entities("dancer")) {
    expect(client.entities.get(id)).toMatchObject({ x: expect.closeTo(x, 1), y: expect.closeTo(y, 1), state });
  }
});

test("a full view keeps the nearest, and its edge does not flicker", async () => {
  const { sim, client } = await ball({ viewLimit: 100 });
  let comings = -client.entities.size;
  client.each("*", () => comings++);
  await sim.advance(5);
  expect([client.entities.size, comings]).toEqual([101, 0]);

  client.me.move({ x: 1, y: 0 });
  await sim.advance(10);
  const distance = ({ x, y }: { x: number; y: number }) => Math.hypot(x - client.me.x, y - client.me.y);
  const [shown, unshown] = [true, false].map((has) =>
    sim.entities("dancer").filter(({ id }) => client.entities.has(id) === has),
  );
  expect(client.entities.size).toBe(101);
  expect(0.9 * Math.max(...shown!.map(distance))).toBeLessThan(Math.min(...unshown!.map(distance)) + 2);
});

test.each<[Transport, boolean]>([
  ["tcp", false],
  ["tcp", true],
  ["udp", false],
])(
  "G10: an overloaded gateway sheds far updates, then rounds, builds no backlog, and recovers: %s, extrapolating %s",
  async (transport, extrapolates) => {
    const { sim, client, updatesOf } = await ball({}, 40, transport);
    const timer = await sim.connect();
    if (extrapolates) client.update();
    const gateway = sim.cluster.gateways[0]!;
    let [roundMs, lateness] = [80, 0];
    // The end of each round is the one reading of the stopwatch that follows a count of the bytes sent.
    const count = gateway.count.bind(gateway);
    let busyMs = 0;
    gateway.count = (counter, by) => {
      count(counter, by);
      if (counter !== "bytes_sent" || roundMs === 0) return;
      busyMs = roundMs;
      gateway.pause(roundMs);
    };
    gateway.stopwatch = () => gateway.now() + busyMs;
    gateway.timed = () => {
      busyMs = 0;
    };
    timer.onFrame((tick) => {
      lateness = Math.max(lateness, sim.time * 20 - tick);
    });
    await sim.advance(10);
    const [near, far] = [updatesOf("dancer", 0, 8), updatesOf("dancer", 50, 99)];
    expect([sim.counters.rounds_shed > 20, client.status, gateway.member!.gauges().strain]).toEqual([
      true,
      "connected",
      1,
    ]);
    expect(lateness).toBeLessThan(4);
    expect(Math.min(...near)).toBeGreaterThan(80);
    expect(Math.max(...far)).toBeLessThan(25);

    roundMs = 0;
    await sim.advance(3);
    const before = updatesOf("dancer", 0, 99);
    await sim.advance(1);
    expect(new Set(updatesOf("dancer", 0, 99).map((updates, index) => updates - before[index]!))).toEqual(
      new Set([20]),
    );
  },
);

test.each(TRANSPORTS)(
  "rounds that come late cost steady walkers no more bytes, and leave them right: %s",
  async (transport) => {
    const setup = defineSetup(game, { spaces: { hall: { viewRadius: 200 } } });
    const walker = setup.entity("dancer", { start: (me) => me.move({ x: Math.cos(me.x), y: Math.sin(me.x) }) });
    const populate = {
      hall: (hall) => void Array.from({ length: 100 }, (_, x) => hall.spawn("dancer", { at: { x, y: 50 } })),
    };
    const sim = simulate(setup.world({ entities: [walker], join: (_, enter) => enter("guest"), populate }));
    const client = await sim.connect({ transport });
    await sim.advance(2);
    const before = { ...client.stats };
    for (let turn = 0; turn < 40; turn++) {
      sim.pauseWorker(0, 0.05 * (turn % 3));
      await sim.advance(0.2);
    }
    const frames = client.stats.framesReceived - before.framesReceived;
    expect(frames).toBeLessThan(150);
    expect((client.stats.bytesReceived - before.bytesReceived) / frames).toBeLessThan(120);
    await sim.advance(0.02);
    for (const { id, x, y } of sim.entities("dancer")) {
      expect(Math.hypot(client.entities.get(id)!.x - x, client.entities.get(id)!.y - y)).toBeLessThan(0.012);
    }
  },
);

test.each([1, 2])(
  "G8: whatever updates a client has missed, it ends up with every pose and field, seed %i",
  async (seed) => {
    const fighter = entity({
      state: { name: t.string(40), health: t.u16(), wounds: t.list(t.u8()) },
      movement: walk({ speed: 6 }),
    });
    const fight = defineGame({ entities: { guest: entity({ player: true, movement: walk({ speed: 3 }) }), fighter } });
    const bounds = { minX: -15, minY: -15, maxX: 15, maxY: 15 };
    const setup = defineSetup(fight, {
      spaces: { pit: { bounds, viewLimit: 70, viewBytesPerSecond: 3000 } },
    });
    let isFighting = true;
    const behaviour = setup.entity("fighter", {
      tick: (me) => {
        const dice = me.random();
        if (!isFighting) return me.move({ x: 0, y: 0 });
        if (dice < 0.8) me.state.health++;
        if (dice < 0.01) me.state.wounds.push(1);
        if (dice > 0.97) me.move({ x: -me.x + 30 * me.random() - 15, y: -me.y + 30 * me.random() - 15 });
        if (dice > 0.999) me.travel({ x: 20 * me.random() - 10, y: 0 });
      },
    });
    const state = { name: "a name that never has to be sent again" };
    const pit = (space) => void Array.from({ length: 80 }, () => space.spawn("fighter", { at: { x: 1, y: 1 }, state }));
    const sim = simulate(
      setup.world({ entities: [behaviour], join: (_, enter) => enter("guest"), populate: { pit } }),
      {
        seed,
      },
    );
    const client = await sim.connect();
    let changes = 0;
    client.onChange("fighter", () => changes++);
    await sim.advance(10);
    isFighting = false;
    await sim.advance(6);
    const seen = sim.entities("fighter").filter(({ id }) => client.entities.has(id));
    expect([seen.length, changes < 0.4 * 70 * 200]).toEqual([70, true]);
    for (const { id, x, y, state } of seen) {
      expect(client.entities.get(id)).toMatchObject({ x: expect.closeTo(x, 2), y: expect.closeTo(y, 2), state });
    }
  },
);

test("a notice costs a frame only for those who see its subject", async () => {
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: { hall: { zones: [{ name: "bell", shape: box(-1, 1), properties: { onEnter: "ring" } }] } },
  });
  const walker = setup.entity("dancer", { start: (me) => me.move({ x: 0.1, y: 0 }) });
  const sim = simulate(
    setup.world({
      entities: [walker],
      triggers: { ring: messageTrigger({ mode: "subject" }) },
      join: ({ id }, enter) => enter("guest", { at: { space: "hall", x: id === "far" ? 200 : 2, y: 8 } }),
      populate: { hall: (hall) => hall.spawn("dancer", { at: { x: 200, y: 0 } }) },
    }),
  );
  const [ringer, near, far] = [
    await sim.connect({ token: "ringer" }),
    await sim.connect({ token: "near" }),
    await sim.connect({ token: "far" }),
  ];
  const heard = [0, 0];
  for (const [index, client] of [near, far].entries()) client.onNotice(() => heard[index]!++);
  const ring = async (times: number): Promise<number> => {
    const before = far.stats.framesReceived;
    for (let tick = 0; tick < 30 * times; tick++) {
      ringer.me.move({ x: tick % 30 < 15 ? -1 : 1, y: 0 });
      for (const client of [near, far]) client.update();
      await sim.advance(0.05);
    }
    return far.stats.framesReceived - before;
  };
  await ring(2);
  expect([await ring(8), heard]).toEqual([(30 * 8) / 4, [10, 0]]);
});
