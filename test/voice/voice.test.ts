import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "marchland/client";
import { coturn, defineSetup, type IceHook, type SpaceOptions } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test } from "vitest";
import { nobodyOf } from "../../src/base/ids.ts";
import { seededRandom } from "../../src/base/random.ts";
import type { LiveClient } from "../../src/client/client.ts";
import type { ControlMessage } from "../../src/protocol/wire/constants.ts";
import { VoiceAudit } from "../../src/testing/audits/voice.ts";
import { deploy } from "../../src/testing/simulator/deploys.ts";
import { VoiceBot } from "../../src/testing/simulator/voice-bot.ts";
import { scratchFolder } from "../support/scratch.ts";
import { game, office } from "./world.ts";

type Person = VoiceBot & { me: Client<typeof game>["me"]; live: LiveClient; messages: ControlMessage[] };

/** Players take turns at two gateways. `settle` lets time pass, and compares every call with brute force. */
function start(space?: SpaceOptions<typeof game>, ice?: IceHook) {
  const sim = simulate(office(space, ice), { workers: 2, gateways: 2 });
  const people: Person[] = [];
  const audit = new VoiceAudit(sim.cluster, () => people.filter(({ client }) => client.status !== "closed"));
  onTestFinished(() => expect(sim.violations).toEqual([]));
  const add = async (x: number, y = 0): Promise<Person> => {
    const client = await sim.connect({ token: `p${people.length} ${x} ${y}` });
    const [live, messages] = [client as never as LiveClient, [] as ControlMessage[]];
    live.controls.add((message) => messages.push(message));
    people.push(Object.assign(new VoiceBot(sim.cluster, client as never), { me: client.me, live, messages }));
    return people.at(-1)!;
  };
  const settle = async (seconds = 1.5): Promise<void> => {
    await sim.advance(seconds);
    expect([...audit.findings()]).toEqual([]);
  };
  return { sim, add, settle, people, audit };
}

const peersOf = ({ channel }: Person): string[] => [...channel.peers.keys()].sort();
const idsOf = (...people: Person[]): string[] => people.map(({ id }) => id).sort();
const termsOf = (own: Person, other: Person): unknown => own.channel.peers.get(other.id);
const neverLost = (own: Person, other: Person): boolean =>
  own.messages.every(({ voice }) => !voice || voice.peers.some(({ id }) => id === other.id));

test("a call begins at the radius and ends a quarter farther, across a border and two gateways", async () => {
  const { add, settle } = start();
  const [ann, bob] = [await add(14), await add(20)];
  const seen = [];
  for (const x of [20, 18.5, 20, 20.5, 20]) {
    bob.me.actions.go({ x, y: 0 });
    await settle();
    seen.push(peersOf(ann).length);
  }
  expect(seen).toEqual([0, 1, 1, 0, 0]);
});

test("players who pass each other get no call, and players who walk together do", async () => {
  const { sim, add } = start();
  const [ann, bob, cat] = [await add(0), await add(-10, 1), await add(-18, 1)];
  await sim.advance(1);
  bob.me.move({ x: 1, y: 0 });
  cat.me.actions.go({ x: -13, y: 1 });
  cat.me.move({ x: 1, y: 0 });
  await sim.advance(5);
  expect([peersOf(bob), bob.me.latest.x > 10]).toEqual([idsOf(cat), true]);
  expect(ann.messages.flatMap(({ voice }) => voice?.peers ?? [])).toEqual([]);
});

test("the limit counts only those who have joined, and a call yields only to a much nearer player", async () => {
  const { add, settle } = start({ voice: { maxPeers: 1 } });
  const [ann, bob, shy] = [await add(0), await add(4), await add(0.5)];
  shy.channel.setJoined(false);
  await settle();
  const cat = await add(-3);
  await settle();
  expect([peersOf(ann), peersOf(cat)]).toEqual([idsOf(bob), []]);
  cat.me.actions.go({ x: -1, y: 0 });
  await settle();
  expect([peersOf(ann), peersOf(bob)]).toEqual([idsOf(cat), []]);
});

test("rooms, stages and silent zones, also beyond the view and when set by a handler", async () => {
  const { sim, add, settle } = start({ voice: { maxListeners: 2 } });
  const [left, right, outside, reader, other] = [
    await add(51),
    await add(69),
    await add(49),
    await add(35),
    await add(36),
  ];
  const [star, near, far, third] = [await add(105), await add(112), await add(300), await add(390)];
  const [busker, fan, away] = [await add(-55), await add(-40), await add(-20)];
  await settle(3);
  expect([left, outside, reader, other, away].map(peersOf)).toEqual([idsOf(right), [], [], [], []]);
  expect([peersOf(star), peersOf(third)]).toEqual([idsOf(near, far), idsOf(near, far)]);
  expect(termsOf(star, far)).toMatchObject({ send: true, hear: false, fades: false });
  expect(termsOf(fan, busker)).toMatchObject({ send: false, hear: true, fades: false });
  for (const person of [left, reader, star, outside]) {
    expect(JSON.parse((await sim.settle(person.me.requests.group())).json)).toEqual(person.channel.group);
  }
  far.me.actions.hide({ on: true });
  left.me.actions.hush();
  await settle();
  expect([peersOf(star), peersOf(right)]).toEqual([idsOf(near, third), []]);
});

test("a media server's room has a group and no peers, and instances and walls keep players apart", async () => {
  const { add, settle } = start({ voice: { walls: true }, walls: [[1, -9, 2, -9, 2, 9, 1, 9]] });
  const [ann, bob, cat, dan] = [await add(510), await add(511), await add(0), await add(3)];
  await settle();
  expect([ann, cat].map(peersOf)).toEqual([[], []]);
  expect(ann.channel.group).toMatchObject({ id: bob.channel.group!.id, mode: "mediaServer", name: "Arena" });
  for (const [index, { me }] of [ann, bob, cat, dan].entries()) me.actions.enter({ key: `key${index % 2}` });
  await settle(3);
  expect([ann, bob].map(peersOf)).toEqual([idsOf(cat), idsOf(dan)]);
});

test("a mute and a block outlast crashes, and a call goes on while its worker is replaced", async () => {
  const { sim, add, settle } = start();
  const [ann, bob, cat] = [await add(0), await add(1), await add(2)];
  ann.me.actions.mute({ on: true });
  bob.me.actions.block({ id: cat.me.id });
  await settle();
  bob.messages.length = 0;
  sim.addWorker();
  for (const worker of [0, 1]) sim.crashWorker(worker);
  await settle(8);
  expect([termsOf(ann, bob), termsOf(bob, ann)]).toMatchObject([{ send: false }, { send: true, hear: false }]);
  expect([peersOf(cat), neverLost(bob, ann)]).toEqual([idsOf(ann), true]);
});

test("a hidden player is not revealed, even to a client that names it, and no call is one-sided", async () => {
  const { sim, add, settle } = start();
  const [ghost, cheat, spy] = [await add(0), await add(20), await add(1)];
  ghost.me.actions.hide({ on: true });
  spy.me.actions.spy();
  cheat.me.actions.go({ x: 2, y: 0 });
  await settle();
  expect([peersOf(ghost), peersOf(cheat)]).toEqual([idsOf(spy), idsOf(spy)]);
  const answersTo = async (id: string): Promise<string> => {
    cheat.messages.length = 0;
    cheat.live.ask({ voice: [id, spy.id] });
    await sim.advance(1);
    cheat.live.ask({ signal: [id, "hello"] });
    await sim.advance(4.5);
    return JSON.stringify(cheat.messages.filter(({ voice }) => voice)).replaceAll(id, "ID");
  };
  const [far, elsewhere] = [await add(200), await add(3)];
  elsewhere.me.actions.enter({ key: "key" });
  await settle(3);
  const aboutNobody = await answersTo(nobodyOf("person"));
  for (const { id } of [ghost, far, elsewhere]) expect(await answersTo(id)).toBe(aboutNobody);
  expect(JSON.stringify(ghost.messages)).not.toContain(cheat.id);
});

test("a call at the edge goes on through a reconnection, a gateway's crash and a deploy", async () => {
  const { sim, add, settle } = start();
  const [ann, bob] = [await add(14), await add(18)];
  await settle();
  bob.me.actions.go({ x: 20, y: 0 });
  await settle();
  ann.messages.length = bob.messages.length = 0;
  sim.breakConnection(ann.client as never);
  await settle(3);
  sim.crashGateway(1);
  await settle(5);
  deploy(sim.cluster, sim.cluster.rules);
  await settle(8);
  expect([peersOf(ann), neverLost(ann, bob), neverLost(bob, ann)]).toEqual([idsOf(bob), true, true]);
  for (const gateway of [0, 1]) sim.crashGateway(gateway);
  await sim.advance(10);
  expect(peersOf(ann)).toEqual(idsOf(bob));
  await sim.advance(7);
  expect([peersOf(ann), ann.channel.group]).toEqual([[], null]);
});

test.each(["its connection", "its gateway"])(
  "a mute, a block and `visible` apply at once to a call with a player who has lost %s",
  async (what) => {
    const { sim, add, settle } = start();
    const [ann, bob, cat, , dan] = [await add(14), await add(17), await add(15), await add(-20), await add(16)];
    await settle();
    // No client can connect again.
    sim.cluster.internet.hosts.clear();
    if (what === "its gateway") sim.crashGateway(1);
    else sim.breakConnection(bob.client as never);
    dan.me.actions.hide({ on: true });
    cat.me.actions.spy();
    await sim.advance(3);
    expect([bob.client.status, termsOf(ann, bob), termsOf(cat, bob), termsOf(dan, bob)]).toMatchObject([
      "reconnecting",
      { hear: true },
      { hear: true },
      undefined,
    ]);
    await sim.settle(sim.admin.send(bob.me.id, "moderate", { muted: true, blocked: [cat.me.id] }));
    await sim.advance(1);
    expect([termsOf(ann, bob), termsOf(cat, bob)]).toMatchObject([{ send: true, hear: false }, undefined]);
  },
);

test("signals are limited in size and rate, and a malformed message closes the connection", async () => {
  const { sim, add, settle } = start();
  const [ann, bob, cat] = [await add(0), await add(1), await add(20)];
  await settle();
  const text = `${ann.id} to ${bob.id}`;
  ann.live.ask({ signal: [bob.id, "x".repeat(9000)] });
  for (let i = 0; i < 300; i++) ann.live.ask({ signal: [bob.id, text] });
  await settle();
  expect([sim.counters.signals_relayed, sim.counters.signals_dropped]).toEqual([192, 109]);
  ann.live.ask({ signal: [1, 2] as never });
  bob.live.ask({ voice: Array(97).fill(ann.id) });
  cat.live.ask({ voice: ["x".repeat(9000)] });
  await sim.advance(1);
  expect([ann, bob, cat].map(({ client }) => client.status)).toEqual(["closed", "closed", "closed"]);
  expect(sim.counters.clients_cut_off).toBe(3);
});

test("joining again does not let a client send more signals", async () => {
  const { sim, add, settle } = start();
  const [ann, bob] = [await add(0), await add(1)];
  await settle();
  bob.messages.length = 0;
  const text = `${ann.id} to ${bob.id}`;
  for (let second = 0; second < 3; second++) {
    for (let i = 0; i < 200; i++) ann.live.ask({ signal: [bob.id, text] });
    ann.live.ask({ voice: [bob.id] });
    await sim.advance(1);
  }
  // A burst of 192, and 64 for each second after it.
  expect(bob.messages.filter(({ signal }) => signal).length).toBeCloseTo(192 + 2 * 64, -1);
});

test("a world file sets the voice of a space and of its zones", async () => {
  const map = join(scratchFolder(), "floor.yaml");
  writeFileSync(
    map,
    `marchland: 1
spaces:
  floor:
    features: {voice: silent}
    zones:
      - {name: Den, shape: {kind: circle, x: 0, y: 0, radius: 9}, features: {voice: room}}
`,
  );
  const { add, settle } = start({ map, zones: [] });
  const [ann, bob, cat, dan] = [await add(-8), await add(8), await add(10), await add(11)];
  await settle();
  expect([ann, cat, dan].map(peersOf)).toEqual([idsOf(bob), [], []]);
  expect([ann.channel.group?.name, cat.channel.group]).toEqual(["Den", null]);
});

test("a crowd matches brute force after each spell of faults", async () => {
  const { sim, add, people, audit } = start({ voice: { maxPeers: 3 } });
  const random = seededRandom(1);
  while (people.length < 24) await add(10 + random() * 12, random() * 8);
  for (let spell = 0; spell < 3; spell++) {
    sim.startFaults();
    for (let step = 0; step < 8; step++) {
      for (const person of people) {
        if (random() < 0.3) person.me.actions.go({ x: 10 + random() * 12, y: random() * 8 });
        if (random() < 0.1) person.me.actions.hide({ on: random() < 0.3 });
        person.signalEverybody();
      }
      await sim.advance(0.5);
    }
    sim.heal();
    await sim.advance(8);
    for (let waits = 0; waits < 30 && [...audit.findings()].length > 0; waits++) await sim.advance(1);
    expect([...audit.findings()]).toEqual([]);
    expect(people.flatMap(peersOf).length).toBeGreaterThan(36);
  }
});

test("coturn's credentials are renewed, relaying is the default, and a failed hook gives no direct route", async () => {
  const [urls, secret] = [["turn:127.0.0.1:3478"], "a secret of the server"];
  const hook = coturn({ urls, secret, ttlSeconds: 20 });
  let calls = 0;
  const { sim, add } = start({}, async (request) => (calls++ === 0 ? ({} as never) : hook(request)));
  const ann = await add(0);
  await sim.advance(17);
  const [failed, first, second] = ann.messages.flatMap(({ ice }) => (ice === undefined ? [] : [ice]));
  const { username } = second!.iceServers[0]!;
  const credential = createHmac("sha1", secret).update(username!).digest("base64");
  expect([failed, second]).toEqual([
    null,
    { iceServers: [{ urls, username, credential }], iceTransportPolicy: "relay", ttlSeconds: 20 },
  ]);
  expect(Number.parseInt(username!, 10) - Number.parseInt(first!.iceServers[0]!.username!, 10)).toBe(10);
  expect(JSON.stringify([ann.messages, sim.logs])).not.toContain(secret);
});

test("mistakes in a definition are refused", () => {
  const setup = defineSetup(game, { spaces: { floor: {} } });
  expect(() => simulate(office({ voice: { radius: 30 } }))).toThrow(/voice.radius .* from 0 to 20, not 30/);
  expect(() => simulate(office({ voice: { peers: 3 } as never }))).toThrow(/has no "peers"/);
  expect(() => simulate(office({ features: { voice: "loud" as never } }))).toThrow(/voice/);
  expect(() => setup.entity("person", { voice: { muted: "blocked" as never } })).toThrow(
    /no public or private boolean/,
  );
  expect(() => coturn({ urls: "turn:127.0.0.1", secret: undefined as never })).toThrow(/secret must be a text/);
  expect(() => coturn({ urls: "127.0.0.1", secret: "s" })).toThrow(/needs urls such as/);
  const ice = { iceServers: [{ urls: "turn:127.0.0.1" }] };
  expect(() => defineSetup(game, { ice, spaces: { floor: {} } })).toThrow(/needs a username/);
});
