import { expect, test, vi } from "vitest";
import { box, type Hero, noted, Yard } from "../support/yard.ts";

const write = (text: string) => (who: Hero) => void who.state.diary.push(text);

test("triggers run in the order listed, and are given the zone", async () => {
  const zone = { name: "gate", class: "arch", priority: 3, shape: box(4, 8) };
  const properties = { onEnter: " second, first ", onLeave: "first", open: true, width: 4 };
  const first = { enter: vi.fn(write("first")), leave: write("bye") };
  const yard = new Yard(
    { land: { zones: [{ ...zone, properties }] } },
    { triggers: { first, second: { enter: write("second"), leave: write("not listed") } } },
  );
  const ann = await yard.connect();
  await yard.walk(ann, 10);
  expect(ann.me.state.diary).toEqual(["second", "first", "bye"]);
  expect(first.enter).toHaveBeenCalledWith(expect.anything(), { ...zone, properties, features: {} }, "walked");
});

test("a trigger with a class runs for every zone of it, and once if it is also listed", async () => {
  const zones = [
    { name: "a", class: "shop", shape: box(4, 5) },
    { name: "b", class: "inn", shape: box(6, 7) },
    { name: "c", class: "shop", shape: box(8, 9), properties: { onEnter: "bell" } },
  ];
  const yard = new Yard(
    { land: { zones } },
    { triggers: { bell: { class: "shop", enter: (who, zone) => who.state.diary.push(zone.name) } } },
  );
  const ann = await yard.connect();
  await yard.walk(ann, 10);
  expect(ann.me.state.diary).toEqual(["a", "c"]);
});

test("a trigger is for players, unless it names other types", async () => {
  const both = { onEnter: "note, beasts", onLeave: "note, beasts" };
  const yard = new Yard({ land: { zones: [noted("den", box(0, 6), both)] } });
  await yard.run(await yard.connect(), (me) => [me.spawn("wolf"), me.spawn("chest")]);
  expect(yard.seen).toEqual(["hero enter den spawned", "wolf enter den spawned", "wolf leave den walked"]);
});

test("G10: a trigger that throws is logged and undone, and the others still run", async () => {
  const broken = (who: Hero): void => {
    who.state.gold = 0;
    throw new Error("no luck");
  };
  const yard = new Yard(
    { land: { zones: [noted("gate", box(4, 8), { onEnter: "broken, note" })] } },
    { triggers: { broken: { enter: broken } } },
  );
  const ann = await yard.connect();
  await yard.walk(ann, 10);
  expect(ann.me.state).toMatchObject({ gold: 7, diary: ["enter gate walked", "leave gate walked"] });
  expect(yard.errors).toEqual(["triggers.broken.enter failed: no luck"]);
});

test("a slow trigger is named in the log, with its zone", async () => {
  let spentMs = 0;
  const dawdle = (): void => {
    spentMs += 25;
  };
  const yard = new Yard(
    { land: { zones: [noted("bog", box(4, 8), { onEnter: "note, dawdle" })] } },
    { triggers: { dawdle: { enter: dawdle } } },
  );
  for (const worker of yard.sim.cluster.workers) vi.spyOn(worker, "stopwatch").mockImplementation(() => spentMs);
  await yard.walk(await yard.connect(), 10);
  expect(yard.sim.logs.filter(({ level }) => level === "warn")).toMatchObject([
    { message: "the trigger dawdle is slow", details: { zone: "bog", ms: 25 } },
  ]);
});

test("an unknown trigger is reported at start-up, and the known ones run", async () => {
  const yard = new Yard({ land: { zones: [noted("gate", box(0, 8), { onEnter: "nope, note, toString" })] } });
  expect(yard.warnings).toEqual([
    expect.stringMatching(/zone "gate" of the space "land".*onEnter.*"nope"/),
    expect.stringContaining('"toString"'),
  ]);
  await yard.connect();
  await yard.sim.advance(1);
  expect(yard.seen).toEqual(["hero enter gate spawned"]);
});

test("a polygon of under three points is a warning that names it", () => {
  const yard = new Yard({ land: { zones: [noted("line", { kind: "polygon", points: [0, 0, 5, 5] })] } });
  expect(yard.warnings).toEqual([expect.stringMatching(/"line".*three points/)]);
});

test("a trigger cannot change the zone for those who come after", async () => {
  const yard = new Yard(
    { land: { zones: [noted("gate", box(0, 8), { onEnter: "meddle", open: true })] } },
    { triggers: { meddle: { enter: (_, zone) => void Object.assign(zone.properties, { open: false }) } } },
  );
  const ann = await yard.connect();
  expect(await yard.run(ann, (me) => me.space.zone("gate")?.properties.open)).toBe(true);
});
