import path from "node:path";
import { expect, test } from "vitest";
import { readMaps } from "../index.ts";
import { read, refusal, write } from "../tiled/fixtures.ts";

const UUID = "0a1b2c3d-0000-4000-8000-00000000000f";
const KEYS = {
  Location: "12, 13",
  SizeX: "512",
  sizey: "512",
  RegionUUID: UUID,
  MaxPrims: "9",
  AdminPassword: "hunter2",
};
const nini = (name: string, keys: Record<string, string>): string => {
  const lines = Object.entries(keys).map(([key, value]) => `<Key Name="${key}" Value="${value}"/>\n`);
  return `<?xml version="1.0" encoding="utf-16"?>\n<Nini>\n<Section Name="${name}">\n${lines.join("")}</Section>\n</Nini>`;
};

test.each(["grid.xml", "grid.conf"])("Nini's XML in %s means what the same .ini file does", (file) => {
  const ini = `[Quay]\n${Object.entries(KEYS)
    .map((pair) => pair.join(" = "))
    .join("\n")}`;
  const { regions } = read({ [file]: nini("Quay", KEYS) }).maps[0]!;
  expect(regions).toEqual(read({ "grid.ini": ini }).maps[0]!.regions);
  expect(regions).toMatchObject([{ x: 12 * 256, size: 512 }]);
});

test("the older form is read too, without its password", () => {
  const root = (name: string, x: number): string =>
    `<Root><Config sim_UUID="${UUID.replace("f", String(x))}" sim_name="${name}" sim_location_x="${x}" sim_location_y="2"
      master_avatar_pass="hunter2" object_capacity="9"/></Root>`;
  const { regions } = read({ "a.xml": `<Regions>${root("A", 1)}${root("B", 2)}</Regions>` }).maps[0]!;
  expect(regions!.map(({ name, x, y, properties }) => [name, x, y, properties])).toEqual([
    ["A", 256, 512, { object_capacity: "9" }],
    ["B", 512, 512, { object_capacity: "9" }],
  ]);
});

test("a folder adds its XML regions to those of its .ini files, which win", () => {
  const files = {
    "a.xml": nini("Old", { Location: "1,1" }),
    "b.xml": nini("B", { Location: "2,1" }),
    "c.xml": "<notes/>",
  };
  const { maps, warnings } = readMaps(path.dirname(write({ ...files, "z.ini": "[Old]\nLocation = 1,1" })));
  expect(maps[0]!.regions!.map(({ name }) => name)).toEqual(["Old", "B"]);
  expect(warnings).toEqual([
    expect.stringContaining("c.xml: it is ignored"),
    expect.stringContaining('"Old" is ignored'),
  ]);
});

test.each([
  ["<Nini/>", 'a.xml, line 1: "Nini" holds no region'],
  ['<Nini><Section Name="A">\n<Key Name="Location"/></Section></Nini>', "a.xml, line 2: Key has no Value"],
  [nini("A", { Location: "X,Y" }), 'a.xml, line 4, region "A": Location must be two whole numbers'],
  [nini("A", { Password: "hunter2<" }), "invalid XML"],
])("broken file %# is refused", (text, message) => {
  const said = refusal({ "a.xml": text });
  expect([said.includes("hunter2"), said]).toEqual([false, expect.stringContaining(message)]);
});
