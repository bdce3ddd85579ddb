import { defineGame, entity } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { type Player, Yard } from "../support/yard.ts";

const MODEL = "https://models.test/fox.glb";

async function town() {
  const yard = new Yard({ land: {}, moon: {} }, { sim: { gateways: 2 } });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  for (const player of [ann, bob]) await yard.run(player, (me) => me.setProfile({ name: me.userId.toUpperCase() }));
  const online = async (asker: Player) =>
    (await yard.run(asker, (me) => me.directory.online())).map(({ name }) => name).sort();
  return { yard, ann, bob, online };
}

test("game code finds a player by name or id, wherever it is, and lists who is online", async () => {
  const { yard, ann, bob, online } = await town();
  await yard.run(bob, (me) => me.travel("moon"));
  const listing = { id: bob.me.id, type: "hero", name: "BOB", avatar: null, space: "moon" };
  const found = await yard.run(ann, ({ directory }) => [
    directory.named("Bob"),
    directory.get(bob.me.id),
    directory.named("cy"),
  ]);
  expect([found, await online(ann)]).toEqual([
    [listing, listing, undefined],
    ["ANN", "BOB"],
  ]);
  await yard.logOut(bob);
  expect(await online(ann)).toEqual(["ANN"]);
});

test("an entry outlasts a broken connection and any length of play, and goes when its client times out", async () => {
  const { yard, ann, online } = await town();
  const cy = await yard.sim.connect({ token: "cy", reconnectSeconds: 0 });
  await yard.sim.advance(150);
  yard.sim.breakConnection(cy);
  expect(await online(ann)).toEqual(["", "ANN", "BOB"]);
  await yard.sim.advance(15);
  expect(await online(ann)).toEqual(["ANN", "BOB"]);
});

test("a worker that starts later knows everyone, also after all the others have died", async () => {
  const { yard, ann, online } = await town();
  const { directory } = await yard.sim.advance(6).then(async () => {
    const worker = yard.sim.addWorker();
    await yard.sim.advance(1);
    return yard.sim.cluster.workers[worker]!.member!;
  });
  expect(directory.online()).toHaveLength(2);
  for (const worker of [0, 1, 2]) yard.sim.crashWorker(worker);
  await yard.sim.advance(6);
  expect(await online(ann)).toEqual(["ANN", "BOB"]);
});

test("a client asks once about each player that it meets, and hears of changes", async () => {
  const { yard, ann, bob } = await town();
  const heard: unknown[] = [];
  ann.onProfile((id, profile) => id === bob.me.id && heard.push(profile?.name));
  await yard.sim.advance(1);
  const bytes = yard.sim.counters.bytes_received;
  await yard.run(bob, (me) => me.travel("moon"));
  await yard.run(bob, (me) => me.travel("land"));
  // That is the two actions alone. One more question would take over 30 bytes.
  expect(yard.sim.counters.bytes_received - bytes).toBeLessThan(30);
  yard.sim.breakConnection(ann);
  await yard.run(bob, (me) => me.setProfile({ name: " Bob\u0007 " }));
  await yard.logOut(bob);
  expect(heard).toEqual(["BOB", "Bob", undefined]);
});

test("while the directory cannot answer, play goes on, and profiles fill in once it is back", async () => {
  const yard = new Yard({ land: {} });
  const ann = await yard.connect();
  const { network } = yard.sim.cluster;
  const send = network.send.bind(network);
  network.send = (from, to, packet) => {
    const { messages, ...rest } = packet as { messages: { kind: string }[] };
    send(from, to, { ...rest, messages: messages.filter(({ kind }) => !kind.startsWith("presence")) });
  };
  const bob = await yard.connect("bob");
  await yard.run(bob, (me) => me.setProfile({ name: "Bob" }));
  ann.onProfile(() => {});
  await yard.walk(bob, 12);
  await yard.sim.advance(5);
  expect([ann.entities.get(bob.me.id)!.x, ann.profile(bob.me.id)]).toEqual([bob.me.x, null]);
  network.send = send;
  await yard.sim.until(() => ann.profile(bob.me.id)?.name === "Bob", 40);
});

test.each([
  [MODEL, MODEL],
  ["https://models.test.evil.test/fox.glb", null],
  ["https://models.test:8443/fox.glb", null],
  ["javascript:alert(1)", null],
])("a guest whose avatar is %s is shown with %s", async (avatar, shown) => {
  const game = defineGame({ entities: { guest: entity({ player: true }) } });
  const setup = defineSetup(game, { avatarHosts: ["models.test"], spaces: { land: {} } });
  const sim = simulate(setup.world({ join: (_, enter) => enter("guest") }));
  const client = await sim.connect({ name: "Fox", avatar });
  await sim.until(() => client.profile(client.me.id));
  expect(client.profile(client.me.id)).toEqual({ name: "Fox", avatar: shown });
  expect(() => defineSetup(game, { avatarHosts: ["*; script-src *"], spaces: { land: {} } })).toThrow(/avatarHosts/);
});

test("a member that hears nothing does not keep asking for the whole directory, and asks once it hears again", async () => {
  const { yard } = await town();
  const { network, gateways } = yard.sim.cluster;
  let [deaf, requests] = [true, 0];
  network.cuts.add((_from, to, packet) => {
    if (JSON.stringify(packet).includes('"presenceRequest"')) requests++;
    return deaf && to === gateways[0]!.address;
  });
  await yard.sim.advance(6);
  expect(requests).toBe(0);
  deaf = false;
  await yard.sim.advance(6);
  expect(requests).toBeGreaterThan(0);
});
