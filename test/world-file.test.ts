import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SaxesParser } from "saxes";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { convertCommand } from "../src/cli/convert.ts";
import { inspectCommand } from "../src/cli/inspect.ts";
import { loadWorldFile } from "../src/cli/world-file.ts";
import { readMaps } from "../src/formats/index.ts";
import { objects, painted, props, sheet, tmj, write } from "../src/formats/tiled/fixtures.ts";
import { runCli } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";

const YARD = /```yaml\n(.*?)```/s.exec(readFileSync("docs/world-file.md", "utf8"))![1]!;
const withText = (values) => Object.entries(values).map(([name, value]) => ({ name, type: "string", value }));
const area = (name, values) => ({ name, x: 10, y: 0, width: 10, height: 10, properties: withText(values) });

const MAPS = {
  walking: {
    "a.tmj": tmj(
      [
        painted("collision", ["1...", "....", "...1"]),
        objects([
          area("true", { playAudio: "wind.ogg", fogFar: "9", note: "two\nlines: # here" }),
          area("", { exitUrl: "1.tmj" }),
          { name: "pane", point: true, x: 5, y: 15, properties: withText({ portalTo: "#pane" }) },
        ]),
      ],
      { tilesets: [sheet()] },
    ),
    "1.tmj": tmj([objects([area("back", { exitUrl: "a.tmj" })])]),
    "sheet.png": "",
  },
  "walking in the open": {
    "a.mvw": `<World Name="a"><Waypoint Name="spawn"><Position x="1000" y="0" z="2000"/></Waypoint>
      <Boundary Name="pond" Priority="3"><PointCollection><Point x="0" y="0" z="0"/><Point x="9000" y="0" z="0"/>
      <Point x="0" y="0" z="-9000"/></PointCollection><Water Height="500"/></Boundary></World>`,
  },
  driving: { "a.r32": Buffer.from(Float32Array.from({ length: 256 * 256 }, (_, i) => i % 31).buffer) },
  flying: {
    "a.oxw": `<Level><Scene><SpawnPoint position="1,2,3" lookat="9,9,9"/><SpaceBoundaries maxDistance="400" warnDistance="9"/>
      <PortalEndPoint id="1" position="50,0,0"/><PortalEndPoint id="2"/><PortalLink fromID="1" toID="2"/></Scene></Level>`,
  },
};

function quietly() {
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(console, "error").mockImplementation(() => {});
  return vi.spyOn(console, "log").mockImplementation(() => {});
}

test.each(Object.entries(MAPS))("a map for %s is the same world once converted", async (_, files) => {
  const log = quietly();
  const described = async (file) => {
    await inspectCommand(file, { json: true, at: { x: 1.5, y: 0.5 } });
    const withoutSources = (key, value) => (["wallSources", "source", "blockedBy"].includes(key) ? undefined : value);
    const { spaces, at } = JSON.parse(log.mock.lastCall![0], withoutSources);
    const unreported = readMaps(file).maps.map(({ walls, zones, markers, entry, northUp = false, art }) => {
      return JSON.parse(JSON.stringify({ walls, zones, markers, entry, northUp, art: art() }));
    });
    const game = (await loadWorldFile(file)).rules.catalog.types.map(({ name }) => name);
    return { spaces, at, unreported, game };
  };
  const map = write(files);
  const original = await described(map);
  const [yaml, json] = [join(scratchFolder(), "w.yaml"), join(scratchFolder(), "w.json")];
  convertCommand(map, yaml, {});
  convertCommand(yaml, json, {});
  expect(await described(yaml)).toEqual(original);
  expect(await described(json)).toEqual(original);
});

test("convert overwrites only with --force, and never the map that has the art", async () => {
  const map = write({ "a.json": tmj([]), "w.yaml": "mine" });
  const cwd = dirname(map);
  const refused = await runCli(["convert", "a.json", "w.yaml"], { cwd });
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("give --force") });
  expect(readFileSync(join(cwd, "w.yaml"), "utf8")).toBe("mine");
  expect((await runCli(["convert", "a.json", "w.yaml", "--force"], { cwd })).status).toBe(0);
  expect(readFileSync(join(cwd, "w.yaml"), "utf8")).toContain("art: a.json");
  expect(() => convertCommand(map, map, { force: true })).toThrow("take its art from");
});

test("as a space's map, its first space is renamed and the others follow", async () => {
  const module = `import { defineGame, entity } from "marchland"; import { defineSetup } from "marchland/server";
    const game = defineGame({ entities: { guest: entity({ player: true }) } });
    export default defineSetup(game, { spaces: { home: { map: "w.yaml" } } }).world({ join: (_, enter) => enter("guest") });`;
  const { stdout } = await runCli(["inspect", write({ "world.mjs": module, "w.yaml": YARD }), "--json"]);
  const { spaces, warnings } = JSON.parse(stdout);
  expect(spaces.map(({ name, doors }) => `${name}>${doors[0].to}`)).toEqual(["home>cellar#foot", "cellar>home"]);
  expect(warnings).toEqual([]);
});

test("--svg draws every space, with names as text", async () => {
  quietly();
  const file = write({ "w.yaml": YARD.replace("name: marsh", 'name: "</text><script>&\\0"') });
  const svg = join(dirname(file), "map.svg");
  await inspectCommand(write({ "w.yaml": YARD }), { svg });
  await inspectCommand(file, { svg });
  const [tags, texts, styles] = [new Set(), [] as string[], [] as string[]];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    tags.add(name);
    if (name === "path" || name === "circle") styles.push(attributes.class!);
  });
  parser.on("text", (text) => texts.push(text));
  parser.write(readFileSync(svg, "utf8")).close();
  expect(tags).not.toContain("script");
  expect(styles).toEqual(expect.arrayContaining(["wall", "fence", "zone", "marker", "door", "portal"]));
  expect(texts).toEqual(
    expect.arrayContaining(["yard", "cellar", "</text><script>&  (fog)", "stairs → cellar#foot", "10 m"]),
  );
  await expect(inspectCommand(file, { svg: file })).rejects.toThrow("is not an .svg file");
});

test("--svg names each zone that has room, and shows fog and sound", async () => {
  quietly();
  const box = "shape: {kind: rectangle, x: 0, y: 0, width: 60, height: 40}";
  const crowd = [..."abcdefgh"].map((name) => `{name: ${name}, ${box}}`);
  const marsh = `{name: marsh, ${box}, features: {fog: {far: 9, color: [1, 1, 1]}, sounds: [{url: "https://example.com/a"}]}}`;
  const file = write({
    "w.yaml": `marchland: 1\nspaces:\n  a: {zones: [${crowd}, ${marsh}], markers: [{name: start, x: 30, y: 20}]}`,
  });
  const svg = join(dirname(file), "map.svg");
  await inspectCommand(file, { svg });
  const text = readFileSync(svg, "utf8");
  const names = Array.from(text.matchAll(/class="name zone"[^>]*>([^<]*)/g), (match) => match[1]);
  expect(names).toEqual([..."abcdefgh", "marsh (fog, sound)"]);
  expect(text.match(/<path class="(fog|sound)"/g)).toHaveLength(2);
});

describe("a map with its own conventions", () => {
  const tilesets = [sheet({ tiles: [{ id: 1, ...props({ hard: true }) }] })];
  const files = {
    "a.tmj": tmj([painted("ground", ["1112"]), objects([{ name: "Hero", point: true, x: 5, y: 25 }])], { tilesets }),
    "sheet.png": "",
  };
  const world = (top: string, space = "") => ({
    "w.yaml": `marchland: 1\n${top}\nspaces:\n  a: {include: a.tmj, ${space}}`,
  });
  const module = (options: string) => ({
    "world.mjs": `import { defineGame, entity } from "marchland"; import { defineSetup } from "marchland/server";
      const game = defineGame({ entities: { guest: entity({ player: true }) } });
      export default defineSetup(game, { spaces: { a: { ${options} } } }).world({ join: (_, enter) => enter("guest") });`,
  });
  const CONVENTIONS = 'conventions: { wallTileProperties: ["hard"], startObjects: ["Hero"] }';
  const report = async (first: Record<string, string>): Promise<string> => {
    const log = quietly();
    await inspectCommand(write({ ...first, ...files }), { at: { x: 3.5, y: 0.5 } });
    return log.mock.lastCall![0];
  };

  test.each([
    ["a world file", world(CONVENTIONS)],
    ["a space's options", module(`map: "a.tmj", ${CONVENTIONS}`)],
    [
      "both",
      {
        ...module('map: "w.yaml", conventions: { startObjects: ["Hero"] }'),
        ...world("conventions: {wallTileProperties: [hard]}"),
      },
    ],
  ])("is read as %s says, and inspect tells where things came from", async (_, first) => {
    const text = await report(first);
    expect(text).toMatch(/1 from .*a\.tmj, layer "ground": the property "hard" of tiles/);
    expect(text).toMatch(/start: \(0\.5, 2\.5\), from .*object "Hero"/);
    expect(text).toMatch(/blocked.*\n {2}wall from .*layer "ground"/);
    expect(text).not.toContain("warning");
  });

  test("has warnings until a world file or the options add what it lacks", async () => {
    expect(await report(world(""))).toMatch(/warning: .*no walls.*\nwarning: .*no start/);
    const markers = 'markers: [{ name: "start", x: 1, y: 1 }]';
    const walls = "[3, 0, 4, 0, 4, 1]";
    for (const first of [
      world("", `${markers}, walls: [{points: ${walls}}]`),
      module(`map: "a.tmj", ${markers}, walls: [${walls}]`),
    ]) {
      const text = await report(first);
      expect(text).toMatch(/1 from .*walls.*\n {2}start: \(1, 1\), from .*marker "start"/);
      expect(text).not.toContain("warning");
    }
  });

  test.each([
    [world("conventions: {wallLayer: [a]}"), 'did you mean "wallLayers"'],
    [module('map: "a.tmj", conventions: { wallLayers: "a" }'), "conventions.wallLayers must be a list"],
    [module("conventions: {}"), "conventions mean nothing without a map"],
  ])("refuses mistake %#", async (first, message) => {
    await expect(report(first)).rejects.toThrow(message);
  });
});
