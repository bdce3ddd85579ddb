import { expect, test } from "vitest";
import type { Properties } from "../../src/space/map.ts";
import { box, type Hero, Yard } from "../support/yard.ts";

const INN = { name: "inn", shape: box(0, 10), properties: { kind: "shop", level: 1 } };
const zones = [
  INN,
  { name: "town", shape: box(0, 9000), priority: 2, properties: { level: "1" } },
  { name: "inn", shape: box(8000, 8010), properties: { kind: "shop", level: 2 } },
];
const markers = [
  { name: "well", x: 1, y: 0, properties: { wet: true } },
  { name: "gate", x: 4, y: 0, heading: 1 },
  { name: "well", x: 8000, y: 0, properties: { wet: true } },
];

async function ask<T>(question: (space: Hero["space"]) => T): Promise<T> {
  const yard = new Yard({ land: { zones, markers, doors: [{ name: "door", shape: box(0, 1), to: "land" }] } });
  return yard.run(await yard.connect(), (me) => question(me.space));
}

test("by name, the first zone and the last marker win, and a door is no zone", async () => {
  expect(await ask((space) => space.zone("inn"))).toMatchObject(INN);
  expect(await ask((space) => space.marker("well")?.x)).toBe(8000);
  expect(await ask((space) => [space.zone("door"), space.marker("nope")])).toEqual([undefined, undefined]);
});

test("by point, zones come by priority and markers by distance, however far away", async () => {
  expect(await ask((space) => space.zonesAt(8001, 1).map(({ name }) => name))).toEqual(["town", "inn"]);
  expect(await ask((space) => space.markersAt(3, 0, 2).map(({ name }) => name))).toEqual(["gate", "well"]);
});

test("every entry of a query must match in type and value, and an empty one matches all", async () => {
  const queries: Properties[] = [
    {},
    { kind: "shop" },
    { level: 1 },
    { level: "1" },
    { kind: "shop", level: 3 },
    { nope: null },
  ];
  const found = await ask((space) => queries.map((query) => space.findZones(query, { result: "names" })));
  expect(found).toEqual([["inn", "town", "inn"], ["inn", "inn"], ["inn"], ["town"], [], []]);
});

test("a search gives the chosen parts, as a list or by name", async () => {
  const { name, shape, properties } = INN;
  expect(await ask((space) => space.findZones({ level: 1 }))).toMatchObject([INN]);
  expect(await ask((space) => space.findZones({ level: 1 }, { parts: "shape" }))).toEqual([{ name, shape }]);
  expect(await ask((space) => space.findZones({ kind: "shop" }, { parts: "properties", result: "keyed" }))).toEqual(
    new Map([["inn", { name, properties }]]),
  );
  expect(await ask((space) => space.findMarkers({ wet: true }, { parts: "shape", result: "keyed" }))).toEqual(
    new Map([["well", { name: "well", x: 8000, y: 0, z: 0, heading: 0 }]]),
  );
});

test("an option that does not exist is an error that quotes it", async () => {
  await expect(ask((space) => space.findZones({}, { parts: "outline" as never }))).rejects.toThrow('"outline"');
  await expect(ask((space) => space.findMarkers({}, { result: "set" as never }))).rejects.toThrow('"set"');
});
