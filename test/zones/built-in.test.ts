import { messageTrigger } from "marchland/server";
import { describe, expect, test } from "vitest";
import type { Notice } from "../../src/client/index.ts";
import type { Properties } from "../../src/space/map.ts";
import type { MessageTriggerOptions } from "../../src/space/zones/built-in.ts";
import { box, type Player, Yard } from "../support/yard.ts";

function noticesOf(player: Player): Notice[] {
  const notices: Notice[] = [];
  player.onNotice((notice) => notices.push(notice));
  return notices;
}

/** Ann walks through a zone with these properties, while Bob watches and Cy is out of sight. */
async function pass(properties: Properties, options?: MessageTriggerOptions) {
  const zones = [{ name: "pond", shape: box(4, 8), properties: { onEnter: "tell", ...properties } }];
  const yard = new Yard({ land: { zones } }, { triggers: { tell: messageTrigger(options) }, sim: { gateways: 2 } });
  const [ann, bob, cy] = [await yard.connect(), await yard.connect("bob"), await yard.connect("cy")];
  await yard.run(cy, (me) => me.travel({ x: 2, y: 40 }));
  const heard = { ann: noticesOf(ann), bob: noticesOf(bob), cy: noticesOf(cy) };
  await yard.walk(ann, 10);
  return { ...heard, player: ann.me.id, errors: yard.errors };
}

describe("the message trigger", () => {
  test("is built in as enterMessage and leaveMessage, which tell the player alone", async () => {
    const { ann, bob, player } = await pass({ onEnter: "enterMessage", onLeave: "leaveMessage" });
    const notice = { class: "extension", type: "extension", mode: "target", player, zone: "pond" };
    expect(ann).toEqual(["onEnter", "onLeave"].map((regionAction) => ({ ...notice, properties: { regionAction } })));
    expect(bob).toEqual([]);
  });

  test("sends a zone's own text for entering, and another for leaving", async () => {
    const texts = { enterMessage: "Hello", LeaveMessage: "Goodbye" };
    const { ann } = await pass({ onLeave: "tell", ...texts });
    expect(ann.map(({ properties }) => properties)).toEqual([
      { regionAction: "onEnter", enterMessage: "Hello" },
      { regionAction: "onLeave", leaveMessage: "Goodbye" },
    ]);
    const onlyLeaving = { onEnter: "", onLeave: "tell", messageRegionProperties: "message", message: "Bye" };
    expect((await pass(onlyLeaving)).ann).toMatchObject([{ properties: { leaveMessage: "Bye" } }]);
  });

  test("in the subject mode tells everyone who sees the player, once", async () => {
    const { ann, bob, cy, player } = await pass({}, { mode: "subject" });
    expect(ann).toMatchObject([{ mode: "subject", player }]);
    expect([bob, cy]).toEqual([ann, []]);
  });

  test("takes its class, type and subtype from the zone", async () => {
    const subtype = { messageExtensionType: "splash" };
    expect((await pass({ ...subtype, messageType: "fx" })).ann).toMatchObject([
      { class: "extension", type: "fx", properties: { ext_msg_subtype: "splash" } },
    ]);
    const [notice] = (await pass({ ...subtype, messageClass: "property" })).ann;
    expect(notice).toMatchObject({ class: "property", type: "property" });
    expect(notice?.properties).toEqual({ regionAction: "onEnter" });
  });

  test("sends nothing for an unknown class, and logs an error", async () => {
    const { ann, errors } = await pass({ messageClass: "letter" });
    expect([ann, errors]).toEqual([[], [expect.stringMatching(/"pond".*"letter"/)]]);
  });

  test("copies fixed properties, then the zone's, then the player's, and excludes only from those two", async () => {
    const zone = { name: "zone", depth: 2, kept: "zone", secret: 1, unlisted: 1, regionAction: "zone" };
    const lists = {
      messageRegionProperties: "name, depth,kept,secret,unknown,regionAction",
      messageObjectProperties: "name,gold,unknown",
    };
    const properties = { name: "fixed", depth: 1, kept: "fixed", regionAction: "fixed" };
    const { ann } = await pass({ ...zone, ...lists }, { properties, exclude: ["kept", "secret", "gold"] });
    expect(ann[0]?.properties).toEqual({ name: "ann", depth: 2, kept: "fixed", regionAction: "onEnter" });
  });

  test("copies every property of the zone for ALL, and only for exactly that", async () => {
    const all = { onEnter: "tell", depth: 2, messageRegionProperties: "ALL" };
    expect((await pass(all)).ann[0]?.properties).toEqual({ ...all, regionAction: "onEnter" });
    const lower = { ...all, messageRegionProperties: "all" };
    expect((await pass(lower)).ann[0]?.properties).toEqual({ regionAction: "onEnter" });
  });

  test.each(["ALL", "name,gold,diary,party"])("G9: %s sends only what the receiver may see", async (list) => {
    const [properties, regionAction] = [{ messageObjectProperties: list }, "onEnter"];
    expect((await pass(properties)).ann[0]?.properties).toEqual({ name: "ann", gold: 7, diary: [], regionAction });
    expect((await pass(properties, { mode: "subject" })).bob[0]?.properties).toEqual({ name: "ann", regionAction });
  });

  test.each([
    ["logs out", (yard: Yard, ann: Player) => yard.logOut(ann)],
    ["travels far", (yard: Yard, ann: Player) => yard.run(ann, (me) => me.travel({ x: 900, y: 0 }))],
    ["despawns", (yard: Yard, ann: Player) => yard.run(ann, (me) => me.despawn())],
  ])("tells observers of the leave of a player who %s", async (_, go) => {
    const zones = [{ name: "pond", shape: box(0, 8), properties: { onLeave: "tell" } }];
    const yard = new Yard({ land: { zones } }, { triggers: { tell: messageTrigger({ mode: "subject" }) } });
    const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
    await yard.sim.advance(1);
    const heard = noticesOf(bob);
    await go(yard, ann);
    expect(heard).toMatchObject([{ player: ann.me.id, properties: { regionAction: "onLeave" } }]);
  });

  test("reaches a player who spawns in the zone, and one who leaves it for another space", async () => {
    const properties = { onEnter: "enterMessage", onLeave: "leaveMessage" };
    const zones = [{ name: "pond", shape: box(-8, 8, -8, 16), properties }];
    const yard = new Yard({ land: { zones }, cellar: { zones } });
    const ann = await yard.connect();
    const heard = noticesOf(ann);
    await yard.run(ann, (me) => me.travel("cellar"));
    expect(heard.map(({ properties }) => properties.regionAction)).toEqual(["onEnter", "onLeave", "onEnter"]);
  });
});

describe("instanceEntry", () => {
  const yardWith = (properties: Properties, instance = false): Yard =>
    new Yard({
      land: { zones: [{ name: "arch", shape: box(4, 8), properties: { onEnter: "instanceEntry", ...properties } }] },
      hall: { instance, markers: [{ name: "spawn", x: 40, y: 3, z: 20, heading: 2 }] },
    });

  test.each([false, true])("leads to the marker, facing as it does (a template: %s)", async (instance) => {
    const yard = yardWith({ instanceName: "hall", locMarker: "spawn" }, instance);
    const ann = await yard.connect();
    await yard.push([ann], 1, 0.25);
    expect([ann.space.name, ann.me.latest]).toMatchObject(["hall", { x: 40, y: 3, z: 20, heading: 2 }]);
  });

  test("does not send straight back a player who returns into it", async () => {
    const yard = yardWith({ instanceName: "hall", locMarker: "spawn" }, true);
    const ann = await yard.connect();
    await yard.push([ann], 1, 0.25);
    await yard.run(ann, (me) => me.travelBack());
    expect(ann.space.name).toBe("land");
  });

  test.each<Properties>([
    { instanceName: "hall" },
    { instanceName: "hall", locMarker: "nope" },
    { instanceName: "nope", locMarker: "spawn" },
  ])("with %o is a warning and an error, and the player stays", async (properties) => {
    const yard = yardWith(properties);
    const ann = await yard.connect();
    await yard.walk(ann, 10);
    expect(ann.space.name).toBe("land");
    expect(yard.warnings).toEqual([expect.stringContaining('"arch" leads nowhere')]);
    expect(yard.errors).toEqual([expect.stringContaining("triggers.instanceEntry.enter failed")]);
  });
});
