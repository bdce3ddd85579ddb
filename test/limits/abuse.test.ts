import { randomBytes } from "node:crypto";
import { defineGame, entity, t, walk } from "marchland";
import { connect } from "marchland/client";
import { defineSetup, serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { CLOSE_CODES } from "../../src/protocol/wire/constants.ts";
import { commandFrame } from "../support/decoder.ts";
import { statusesOf, upTo } from "../support/meadow.ts";
import { counterOf, logIn, openRude, openTcp, type Rude } from "../support/rude.ts";
import { scratchFolder } from "../support/scratch.ts";
import { until } from "../support/tally.ts";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { ticks: t.u32(), noisy: t.bool().server() },
      movement: walk({ speed: 1 }),
      actions: { listen: {} },
      events: { beat: { n: t.u32() }, noise: { text: t.string(60_000) } },
    }),
  },
});
const NOISE = "x".repeat(60_000);
const setup = defineSetup(game, { spaces: { land: {} } });
/** Each hero counts the ticks that it is given. One that listens is sent enough to fill a socket. */
const world = setup.world({
  join: (_user, enter) => enter("hero", { at: { space: "land", x: 50, y: 50 } }),
  entities: {
    hero: setup.entity("hero", {
      actions: {
        listen: (me) => {
          me.state.noisy = true;
        },
      },
      tick: (me) => {
        me.emit("beat", { n: ++me.state.ticks });
        if (me.state.noisy) for (const _ of upTo(3)) me.emit("noise", { text: NOISE });
      },
    }),
  },
});

test("G10: clients who flood, send garbage or stop reading leave the others' updates unbroken", async () => {
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent", udp: false });
  onTestFinished(running.close);
  const { url } = running;
  const [ann, bob] = await Promise.all([connect(game, url), connect(game, url)]);
  const watched = [ann, bob].map((client) => {
    onTestFinished(() => client.close());
    const beats: number[] = [];
    client.onEvent("beat", ({ n }) => beats.push(n));
    const others: number[] = [];
    const other = (client === ann ? bob : ann).me.id;
    client.onChange("hero", ({ id, state }) => id === other && others.push(state.ticks));
    return { beats, others, statuses: statusesOf(client) };
  });
  const bobSeen = await until(() => ann.entities.get(bob.me.id));
  await until(() => watched.every(({ beats }) => beats.length > 0));

  /** Goes on for as long as the server lets it. */
  async function abuse(loggedIn: boolean, act: (socket: Rude["socket"]) => void): Promise<number> {
    const rude = await openRude(url);
    if (loggedIn) expect(await logIn(rude)).toBe("welcome");
    await until(() => {
      for (const _ of upTo(200)) if (rude.socket.readyState === rude.socket.OPEN) act(rude.socket);
      return rude.socket.readyState !== rude.socket.OPEN;
    });
    return rude.closed;
  }
  async function stopReading(): Promise<number> {
    const rude = await openRude(url);
    await logIn(rude);
    rude.socket.send(commandFrame(1, 0, [1]));
    rude.socket.pause();
    await until(async () => (await counterOf(url, "frames_skipped")) > 1);
    await until(async () => (await counterOf(url, "clients_cut_off")) >= 9);
    rude.socket.resume();
    return rude.closed;
  }
  (await openTcp(url)).write(randomBytes(10_000));
  const question = JSON.stringify({ profiles: upTo(1000).map((n) => `hero.1.${n}`) });
  const codes = await Promise.all([
    abuse(true, (socket) => socket.send(commandFrame(1, 0))),
    abuse(true, (socket) => socket.send(question)),
    abuse(true, (socket) => socket.ping()),
    abuse(false, (socket) => socket.pong()),
    abuse(true, (socket) => socket.send(Buffer.alloc(100, 0xff))),
    abuse(true, (socket) => socket.send('{"__proto__":{"walls":true}}')),
    abuse(false, (socket) => socket.send(randomBytes(100))),
    abuse(true, (socket) => socket.send(Buffer.alloc(LIMITS.clientFrameBytes + 1))),
    stopReading(),
  ]);
  const { flooding, bad_frame, frame_too_large, too_slow } = CLOSE_CODES;
  expect(codes).toEqual([...Array(4).fill(flooding), ...Array(3).fill(bad_frame), frame_too_large, too_slow]);

  const last = bob.me.state.ticks;
  ann.me.move({ x: 1, y: 0 });
  await until(() => bob.entities.get(ann.me.id)!.x > 50 && ann.entities.get(bob.me.id)!.state.ticks > last);
  expect(ann.entities.get(bob.me.id)).toBe(bobSeen);
  for (const { beats, others, statuses } of watched) {
    for (const ticks of [beats, others]) {
      expect(ticks).toEqual(ticks.map((_, index) => ticks[0]! + index));
      expect(ticks.length).toBeGreaterThan(10);
    }
    expect(statuses).toEqual([]);
  }
});
