import { ok } from "node:assert";
import type { Client } from "marchland/client";
import { simulate } from "marchland/testing";
import { LiveClient } from "../../src/client/client.ts";
import type { Platform, SocketEvents } from "../../src/client/connection/socket.ts";
import type { PeerEvents } from "../../src/ports/peer.ts";
import { PART, SECTION } from "../../src/protocol/wire/constants.ts";
import { poseKey } from "../../src/protocol/wire/datagrams.ts";
import type { Sample } from "./mutate.ts";
import { checkFinite, type Reader } from "./run.ts";
import { VALUE, written } from "./values.ts";
import { game, world } from "./world.ts";

const INPUT = `"input":${JSON.stringify(game.catalog.types[0]!.input.descriptor)},"actions":[["set"`;
const room = { biome: "moor", description: "Wet.", exits: ["north"], closed: false };
const NEWS = {
  region: { name: "a", x: 0, y: 0, size: 256 },
  walls: { drop: [1], add: [[2, { points: [21, 0, 21, 40, 23, 40], solid: true }]] },
  rooms: {
    here: { x: 0, y: 0, z: 0 },
    layout: { size: 32, reach: 1, mapReach: 1, biomes: {} },
    near: Array(9).fill(room),
    map: Array(9).fill("moor"),
  },
  boundaries: [
    { name: "rim", center: [0, 0, 0], radius: 40, reaction: "keep-in", warnDistance: 30, showDistance: 30, damage: 0 },
  ],
  features: { fog: { near: 1, far: 2, color: [0, 0, 0] } },
  started: [{ url: "a.ogg", volume: 1, loop: true }],
};

/** A frame around news, which are changed as text so that their length stays right. */
function newsFrame(json: string): Uint8Array {
  return written((out) => {
    out.u8(SECTION.reset | SECTION.news);
    out.uint(1);
    for (const name of ["moors", ""]) out.string(name);
    for (const metres of [256, 64]) out.f64(metres);
    out.u8(0);
    out.string(json);
  });
}

/** What a real gateway sends to a client that walks and acts, and then turns. */
export async function recording(): Promise<{ sample: Sample; cat: string }> {
  const sim = simulate(world);
  const heard: (string | Uint8Array)[] = [];
  const { joined } = sim.cluster.call({}, (data) => heard.push(data));
  await sim.until(() => heard.length > 1);
  const { me } = (await joined) as unknown as Client<typeof game>;
  me.move({ x: 1, y: 0 });
  me.actions.set({ ...VALUE, small: 1 } as never);
  await sim.advance(0.25);
  me.move({ x: 0, y: 1 });
  await sim.advance(0.25);
  return {
    sample: Object.fromEntries(heard.map((part, index) => [`frame ${index}`, part])),
    cat: sim.entities("cat")[0]!.id,
  };
}

/** Gives the parts to a generic client, as a page does: with no catch around its timer, or around drawing. */
export function play(input: Sample): { client: Client | null; closed: string | null } {
  let [socket, peer, poll, nowMs] = [null as SocketEvents | null, null as PeerEvents | null, () => {}, 0];
  const outcome = { client: null as Client | null, closed: null as string | null };
  const platform: Platform = {
    now: () => nowMs,
    random: () => 0.5,
    every(_, run) {
      poll = run;
      return () => {};
    },
    open(_, events) {
      socket ??= events;
      return { send() {}, close() {} };
    },
    call(_, events) {
      peer = events;
      return { send() {}, accept() {}, close() {} };
    },
  };
  const client = new LiveClient(null, ["ws://127.0.0.1"], { transport: "udp" }, platform) as unknown as Client;
  client.onStatus((status, reason) => {
    if (status === "closed") outcome.closed = reason!.message;
    else outcome.client = client;
  });
  socket!.open();
  for (const [name, part] of Object.entries(input)) {
    if (name === "datagram") peer?.message(part as Uint8Array);
    else socket!.message(name === "news" ? newsFrame(part as string) : part);
    nowMs += 50;
    poll();
    if (!outcome.client || outcome.closed) continue;
    // Only if the input is still what a game would expect.
    if (String(input["frame 0"]).includes(INPUT)) client.me.move({ x: 1, y: 0 });
    client.update();
    checkFinite([client.entities, client.space, client.heightAt(20, 20), client.stats]);
  }
  return outcome;
}

export async function client(): Promise<Reader> {
  const { sample, cat } = await recording();
  const datagram = written((out) => {
    for (const number of [1, 99, 0, 5, poseKey(cat, null)]) out.uint(number);
    out.u8(PART.tilt | PART.jump);
    for (const step of [1300, 1300, 64, 512, 3, -3, 2]) out.int(step);
  });
  const control = JSON.stringify({
    udp: "v=0",
    profiles: [["hero.1.0", { name: "Ann", avatar: null }]],
    refused: { action: "set", retrySeconds: 1, number: 1 },
  });
  const start = Object.fromEntries(Object.entries(sample).slice(0, 2));
  const pose = written((out) => {
    for (const byte of [SECTION.pose, 1, PART.x | PART.jump]) out.u8(byte);
    out.f64(20.5);
  });
  return {
    samples: [
      { ...sample, control, datagram },
      { ...start, news: JSON.stringify(NEWS), pose },
    ],
    read(input) {
      const { closed } = play(input);
      ok(
        closed === null || /^the server('s frame cannot be read: | runs another game)/.test(closed),
        `it closed with ${closed}`,
      );
      return closed ? "refused" : "valid";
    },
  };
}
