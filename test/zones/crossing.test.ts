import { expect, test } from "vitest";
import { box, noted, Yard } from "../support/yard.ts";

const BEASTS = { onEnter: "beasts", onLeave: "beasts" };

test("G5: walking through a polygon, a circle and painted tiles enters and leaves each", async () => {
  const piece = (x: number): number[] => [x, 0, x + 2, 0, x + 2, 16, x, 16];
  const zones = [
    noted("horseshoe", { kind: "polygon", points: [4, 0, 14, 0, 14, 12, 11, 12, 11, 4, 7, 4, 7, 12, 4, 12] }),
    noted("ring", { kind: "circle", x: 20, y: 8, radius: 2 }),
    noted("tiles", { kind: "tiles", pieces: [piece(26), piece(28)] }),
  ];
  const yard = new Yard({ land: { zones } });
  const ann = await yard.connect();
  await yard.walk(ann, 34);
  expect(ann.me.state.diary).toEqual(
    ["horseshoe", "horseshoe", "ring", "tiles"].flatMap((name) => [`enter ${name} walked`, `leave ${name} walked`]),
  );
});

test("G5: between two adjacent zones the leave comes first, either way", async () => {
  const yard = new Yard({ land: { zones: [noted("east", box(10, 30)), noted("west", box(0, 10))] } });
  const ann = await yard.connect();
  await yard.walk(ann, 12);
  await yard.walk(ann, 8);
  expect(ann.me.state.diary).toEqual([
    "enter west spawned",
    ...["leave west walked", "enter east walked"],
    ...["leave east walked", "enter west walked"],
  ]);
});

test("G5: a shared edge belongs to exactly one zone", async () => {
  const yard = new Yard({ land: { zones: [noted("west", box(5, 10)), noted("east", box(10, 15))] } });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel({ x: 10, y: 8 }));
  expect(ann.me.state.diary).toEqual(["enter east travelled"]);
  expect(await yard.run(ann, (me) => me.zones.map(({ name }) => name))).toEqual(["east"]);
});

test("G5: at 1,000 m/s nothing skips a zone of 1 cm, on either side of a border", async () => {
  const xs = [5, 5.5, 15.995, 33, 70];
  const yard = new Yard({
    land: {
      viewRadius: 100,
      bounds: { minX: 0, minY: 0, maxX: 96, maxY: 16 },
      zones: xs.map((x) => noted(`at ${x}`, box(x, x + 0.01), BEASTS)),
    },
  });
  await yard.run(await yard.connect(), (me) => me.spawn("bullet"));
  expect(yard.seen).toEqual(xs.flatMap((x) => [`bullet enter at ${x} walked`, `bullet leave at ${x} walked`]));
});

test("G5: a journey touches only its two ends, and stays in a zone that covers both", async () => {
  const zones = [noted("all", box(0, 200)), noted("from", box(0, 4)), noted("between", box(20, 80))];
  const yard = new Yard({ land: { zones: [...zones, noted("to", box(95, 105))] } });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel({ x: 100, y: 8 }));
  expect(ann.me.state.diary.slice(2)).toEqual(["leave from travelled", "enter to travelled"]);
});

test("G5: taking an exit leaves the zones around it, even for one of the same name and place", async () => {
  const zones = [noted("hall", box(0, 16))];
  const yard = new Yard({
    land: { zones, doors: [{ name: "exit", shape: box(8, 9), to: "cellar#stairs" }] },
    cellar: { zones, markers: [{ name: "stairs", x: 8, y: 8 }] },
  });
  const ann = await yard.connect();
  await yard.walk(ann, 14);
  expect(ann.me.state.diary).toEqual(["enter hall spawned", "leave hall travelled", "enter hall travelled"]);
});

test("G5: closing the tab is a leave, and coming back an enter", async () => {
  const yard = new Yard({ land: { zones: [noted("hall", box(0, 16))] } });
  await yard.logOut(await yard.connect());
  expect(yard.seen.at(-1)).toBe("hero leave hall disconnected");
  const ann = await yard.connect();
  await yard.sim.advance(1);
  expect(ann.me.state.diary).toEqual(["enter hall spawned", "leave hall disconnected", "enter hall connected"]);
});

test("G5: a connection that breaks is a leave only once it can no longer resume", async () => {
  const yard = new Yard({ land: { zones: [noted("hall", box(0, 16))] } });
  const [ann, bob] = [await yard.connect(), await yard.sim.connect({ token: "bob", reconnectSeconds: 0 })];
  for (const player of [ann, bob]) yard.sim.breakConnection(player);
  await yard.sim.advance(10);
  expect(yard.seen).toHaveLength(2);
  await yard.sim.advance(10);
  expect(yard.seen.slice(2)).toEqual(["hero leave hall disconnected"]);
  expect(ann.me.state.diary).toEqual(["enter hall spawned"]);
});

test("G5: a second login of one user neither leaves nor enters", async () => {
  const yard = new Yard({ land: { zones: [noted("hall", box(0, 16))] } });
  await yard.connect();
  await yard.connect();
  await yard.sim.advance(2);
  expect(yard.seen).toEqual(["hero enter hall spawned"]);
});

test("G5: despawning is a leave", async () => {
  const yard = new Yard({ land: { zones: [noted("hall", box(0, 16))] } });
  await yard.run(await yard.connect(), (me) => me.despawn());
  expect(yard.seen).toEqual(["hero enter hall spawned", "hero leave hall despawned"]);
});

test("G5: a trigger that despawns its entity still leaves every zone that it entered", async () => {
  const zones = [noted("hall", box(0, 16)), noted("lava", box(8, 9), { onEnter: "note, burn" })];
  const yard = new Yard({ land: { zones } }, { triggers: { burn: { enter: (who) => who.despawn() } } });
  await yard.push([await yard.connect()], 1, 2);
  expect(yard.seen.slice(1)).toEqual([
    "hero enter lava walked",
    "hero leave hall despawned",
    "hero leave lava despawned",
  ]);
});

test("G3, G5: a handoff is no zone event, and an edge on a border is one", async () => {
  const yard = new Yard({ land: { zones: [noted("long", box(4, 90)), noted("region", box(32, 48))] } });
  const ann = await yard.connect();
  await yard.walk(ann, 94);
  expect(yard.sim.counters.handoffs).toBeGreaterThanOrEqual(5);
  expect(ann.me.state.diary).toEqual([
    "enter long walked",
    "enter region walked",
    "leave region walked",
    "leave long walked",
  ]);
});

test("G5: a worker's death neither repeats an enter nor loses the leave", async () => {
  const yard = new Yard({ land: { zones: [noted("hall", box(4, 12))] } });
  const ann = await yard.connect();
  await yard.walk(ann, 6);
  yard.sim.crashWorker(yard.sim.entities("hero")[0]!.worker);
  await yard.sim.advance(6);
  await yard.walk(ann, 13);
  expect(ann.me.state.diary).toEqual(["enter hall walked", "leave hall walked"]);
});
