import { deepStrictEqual, ok } from "node:assert";
import { simulate } from "marchland/testing";
import { cleanOffer } from "../../src/adapters/transport/sdp.ts";
import { TimerQueue } from "../../src/base/timer-queue.ts";
import { WorldLink } from "../../src/gateway/portals/world-link.ts";
import { PendingCommands } from "../../src/gateway/session/commands.ts";
import type { ClientConnection } from "../../src/gateway/session/connection.ts";
import type { MemberContext } from "../../src/member/member.ts";
import type { DialListener, Socket } from "../../src/ports/host.ts";
import { CLOSE_CODES } from "../../src/protocol/wire/constants.ts";
import { BadValue } from "../../src/schema/field.ts";
import type { PortalLink } from "../../src/space/portals/links.ts";
import { commandFrame, f32 } from "../support/decoder.ts";
import type { Sample } from "./mutate.ts";
import { checkFinite, type Reader, refusal, type Verdict } from "./run.ts";
import { encoded, VALUE, written } from "./values.ts";
import { game, KEY, world } from "./world.ts";

const hero = game.catalog.byName.get("hero")!;
const move = [0, ...f32(1), ...f32(-0.5)];
const set = [1, ...encoded(hero.actions.get("set")!.codec, VALUE)];
const COMMANDS: Sample = {
  frame: commandFrame(1, 0, move, set),
  datagram: written((out) => {
    out.u8(0);
    for (const number of [1, 3]) out.blob(commandFrame(number, 7, move, set));
  }),
};
const OFFER = [
  ...["v=0", "a=mid:0", "a=sctp-port:5000", "a=ice-ufrag:abcd", `a=ice-pwd:${"p".repeat(22)}`],
  `a=fingerprint:sha-256 ${Array(32).fill("AB").join(":")}`,
].join("\r\n");

/** A simulated gateway that is called directly, so that a case's time limit covers its decoding. */
async function openGateway() {
  const sim = simulate(world);
  const bystander = await sim.connect();
  function call() {
    const closes: [number, string][] = [];
    const socket: Socket = {
      buffered: 0,
      sendText: (text) => JSON.parse(text),
      sendFrame() {},
      close: (code, reason) => closes.push([code, reason]),
      answer(offer) {
        ok(/^[ -~\r\n]{0,1000}$/.test(cleanOffer(offer) ?? ""), "a stranger's text would reach native code");
        return null;
      },
    };
    let connection!: ClientConnection;
    sim.cluster.gateways[0]!.enter((gateway) => {
      connection = gateway.accept(socket) as ClientConnection;
    });
    async function verdict(): Promise<Verdict> {
      await sim.advance(0.15);
      connection.closed(CLOSE_CODES.left);
      deepStrictEqual([sim.violations, sim.logs.filter(({ level }) => level === "error")], [[], []]);
      deepStrictEqual(bystander.status, "connected");
      checkFinite(sim.entities());
      for (const [code, reason] of closes) ok(code >= 4000 && reason && Buffer.byteLength(reason) <= 123, reason);
      return closes.length > 0 ? "refused" : "valid";
    }
    return { connection, verdict };
  }
  return { sim, call };
}

export async function hellos(): Promise<Reader> {
  const { call } = await openGateway();
  const wishes = {
    name: "Ann",
    avatar: "https://example.com/a.glb",
    entrance: "land#gate",
    stay: true,
  };
  return {
    samples: [wishes, { token: "t", guest: "a".repeat(32), resume: "r" }, { portalKey: KEY }].map((more) => ({
      hello: JSON.stringify({ protocol: 2, ...more }),
    })),
    read({ hello }) {
      const { connection, verdict } = call();
      connection.message(hello!);
      return verdict();
    },
  };
}

export async function questions(): Promise<Reader> {
  const { sim, call } = await openGateway();
  async function logIn() {
    const caller = call();
    caller.connection.message(JSON.stringify({ protocol: 2, guest: "b".repeat(32) }));
    await sim.until(() => caller.connection.playing);
    return caller;
  }
  let caller = await logIn();
  const asked = [{ profiles: ["hero.1.0", "cat.2.1"] }, { walls: true }, { extrapolates: true }, { udp: OFFER }];
  return {
    samples: [Object.fromEntries(asked.map((each, index) => [`question ${index}`, JSON.stringify(each)])), COMMANDS],
    async read(input) {
      const { connection, verdict } = caller;
      try {
        for (const [name, part] of Object.entries(input)) {
          if (name !== "datagram") connection.message(part);
          else if (connection.playing) connection.datagram(part as Uint8Array);
        }
        return await verdict();
      } finally {
        caller = await logIn();
      }
    },
  };
}

export function commands(): Reader {
  return {
    samples: [COMMANDS],
    read({ frame, datagram }) {
      const taken = new PendingCommands(hero, frame!.length % 2 === 0);
      try {
        taken.read(frame as Uint8Array, 1000, 50);
        taken.readRepeated(datagram as Uint8Array, 1000, 50);
      } catch (error) {
        return refusal(error, BadValue, RangeError);
      }
      checkFinite(taken);
      for (const { action, payload } of taken.waiting)
        deepStrictEqual((action ? hero.actions.get(action)!.codec : hero.input).check(payload), payload);
      return "valid";
    },
  };
}

export async function links(): Promise<Reader> {
  const sim = simulate(world);
  const { me } = await sim.connect();
  const raw = sim.cluster.openRaw();
  raw.send(JSON.stringify({ protocol: 2, portalKey: KEY }));
  await sim.until(() => raw.received.length > 2);
  me.actions.set({ ...VALUE, small: 1 } as never);
  await sim.advance(0.2);
  const control = JSON.stringify({ profiles: [[me.id, { name: "Ann", avatar: "https://example.com/a.glb" }]] });
  return {
    samples: [Object.fromEntries([...raw.received, control].map((part, index) => [`frame ${index}`, part]))],
    read(input) {
      let listener!: DialListener;
      let [nowMs, broken] = [sim.time * 1000, false];
      const host = {
        steady: () => nowMs,
        random: () => 0,
        hash: (text: string) => text.length.toString(16),
        count: (name: string) => (broken ||= name === "links_broken"),
        log() {},
        dial(_: string, given: DialListener) {
          listener = given;
          return { send() {}, close() {} };
        },
      };
      const timers = new TimerQueue(() => nowMs);
      const node = { host, timers, rules: sim.cluster.rules, presence: { assert: checkFinite } };
      const link = new WorldLink(
        node as unknown as MemberContext,
        { to: "http://127.0.0.1/", key: KEY, name: "far" } as PortalLink,
      );
      timers.runDue();
      for (const part of Object.values(input)) {
        nowMs += 50;
        listener.message(part);
        link.remoteEntities?.advance(nowMs);
        for (const { track: _, type, ...shown } of link.remoteEntities?.shown.values() ?? []) checkFinite(shown);
      }
      nowMs += 1000;
      if (!broken) timers.runDue();
      return broken ? "refused" : "valid";
    },
  };
}
