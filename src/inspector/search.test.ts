import { expect, test } from "vitest";
import type { MapPlace } from "../protocol/wire/inspector.ts";
import { match } from "./search.ts";

const marsh: MapPlace = {
  kind: "zone",
  key: "zone Old Marsh#0",
  source: "map",
  value: {
    ...{ name: "Old Marsh", class: "wild", priority: 0, shape: { kind: "circle", x: 0, y: 0, radius: 1 } },
    features: { fog: { near: 1, far: 9, color: [1, 1, 1] } },
    properties: { onEnter: "greet, announce", capacity: 5, sign: "keep out" },
  },
};

test.each([
  ["marsh", ""],
  ["fog", "fog"],
  ["onenter=ANNOUNCE", "onEnter=greet, announce"],
  ["capacity= kind=zone", "capacity=5"],
  ['sign="keep out"', "sign=keep out"],
  ["capacity=6", null],
  ["sign=greet", null],
  ["fog kind=door", null],
  ["source", null],
])("searching for %s", (query, met) => expect(match(marsh, query)).toBe(met));
