import { truncateSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import type { SpaceMap } from "../../space/map.ts";
import { write } from "../tiled/fixtures.ts";
import { readOrxonox } from "./index.ts";
import { MAX_OBJECTS } from "./scene.ts";
import { MAX_LEVEL_BYTES } from "./source.ts";
import { MAX_DEPTH, MAX_NODES } from "./tree.ts";

/** The first of `lines` is line 2. */
const level = (...lines: string[]): string => `<Level><Scene>\n${lines.join("\n")}\n</Scene></Level>\n`;
const ENDS = '<PortalEndPoint id=1 position="1,2,3"/><PortalEndPoint id=2 distance=40 reenterDelay=1.5/>';

function read(text: string, name = "a.oxw"): SpaceMap & { warnings: string[] } {
  const file = write({ [name]: text });
  const { maps, warnings } = readOrxonox(file);
  return { ...maps[0]!, warnings: warnings.map((warning) => warning.replace(path.dirname(file) + path.sep, "")) };
}

const radii = (text: string): number[] => read(text).boundaries!.map(({ radius }) => radius);

test("a level is one space without an edge, named and described by LevelInfo before Level", () => {
  const map = read('<LevelInfo name = "Salt &amp; ice"/>\n<Level name="Sample" description="Cold"></Level>', "b#1.oxw");
  expect(map).toMatchObject({ name: "b-1", dimensions: 3, bounds: null, boundaries: [], markers: [], warnings: [] });
  expect(map.properties).toEqual({ name: "Salt & ice", description: "Cold" });
  expect(map.entry).toMatchObject({ x: 0, y: 0, z: 0 });
});

describe("a boundary", () => {
  test("has Orxonox's defaults", () => {
    const { boundaries, warnings } = read(level("<SpaceBoundaries/>"));
    const distances = { radius: 3000, warnDistance: 3000, showDistance: 3000 };
    expect(boundaries).toEqual([
      { name: "boundary 1", center: [0, 0, 0], reaction: "keep-in", damage: 0.05, ...distances },
    ]);
    expect(warnings).toEqual([]);
  });

  test("has its values, in Marchland's axes and for each second", () => {
    const { boundaries, warnings } = read(
      level(
        '<SpaceBoundaries name=rim position="1,2,3" maxDistance=9 warnDistance=8 showDistance=7 reactionMode=1 healthDecrease=5 />',
        "<SpaceBoundaries reactionMode=2 />",
        "<SpaceBoundaries name=rim reactionMode=1 />",
      ),
    );
    expect(boundaries).toMatchObject([
      {
        name: "rim",
        center: [1, -3, 2],
        radius: 9,
        warnDistance: 8,
        showDistance: 7,
        reaction: "damage",
        damage: 0.25,
      },
      { name: "boundary 2", reaction: "keep-out" },
      { name: "rim-2", damage: 0.05 },
    ]);
    expect(warnings).toEqual(["a.oxw, line 4, SpaceBoundaries: healthDecrease is absent, so 1 is used"]);
  });

  test.each([
    ['<Ship velocity="0,0,-3">', 1],
    ["<Ship collisionType=dynamic>", 1],
    ["<Ship><controller><Patrol/></controller>", 1],
    ['<Ship velocity="0,0,0">', 0],
  ])("on %s stays where that starts", (ship, count) => {
    const { warnings } = read(
      level(ship, "<attached><Mast><attached><SpaceBoundaries/></attached></Mast></attached></Ship>"),
    );
    const warning =
      'a.oxw, line 3, SpaceBoundaries: it is attached to the moving "Ship" of line 2, and stays where that starts';
    expect(warnings).toEqual(Array(count).fill(warning));
  });
});

describe("doors", () => {
  test("are one for each link, with the entrance's sphere and delay", () => {
    const map = read(level("<PortalLink fromID=1 toID=2/>", ENDS, '<PortalLink name=home fromID="02" toID="1"/>'));
    expect(map.sphericalDoors).toEqual([
      { name: "door 1 to 2", center: [1, -3, 2], radius: 100, delay: 0, to: "a#exit 2" },
      { name: "home", center: [0, 0, 0], radius: 40, delay: 1.5, to: "a#exit 1" },
    ]);
    const unturned = { heading: 0, pitch: 0, roll: 0 };
    expect(map.markers[0]).toEqual({
      name: "exit 1",
      class: "exit",
      x: 1,
      y: -3,
      z: 2,
      ...unturned,
      properties: { id: 1 },
    });
    expect(map.warnings).toEqual([]);
  });

  test("are open though inactive", () => {
    const map = read(level(ENDS, "<PortalEndPoint id=3 active=False/>", "<PortalLink fromID=3 toID=1/>"));
    expect(map.sphericalDoors).toHaveLength(1);
    expect(map.warnings).toEqual([
      expect.stringContaining("line 3, PortalEndPoint: it is inactive, but its door is open"),
    ]);
  });

  test("lead to the later of two end points with one id", () => {
    const map = read(level(ENDS, "<PortalEndPoint id=2/>", "<PortalLink fromID=1 toID=2/>"));
    expect(map.sphericalDoors![0]!.to).toBe("a#exit 2-2");
    expect(map.warnings).toEqual([
      expect.stringContaining('line 3, PortalEndPoint: the end point of line 2 has the id "2"'),
    ]);
  });

  test("are left out where Lua prints an id", () => {
    const id = '"<?lua print(i) ?>"';
    const map = read(
      level(ENDS, `<PortalEndPoint id=${id}/>`, `<PortalLink fromID=1 toID=${id}/>`, "<PortalLink fromID=1 toID=7/>"),
    );
    expect(map.sphericalDoors).toEqual([]);
    expect(map.warnings).toEqual([
      expect.stringContaining("line 3, PortalEndPoint: id holds Lua"),
      expect.stringContaining("line 4, PortalLink: toID holds Lua"),
      expect.stringContaining('line 5, PortalLink: toID is "7", but no PortalEndPoint has that id'),
    ]);
  });
});

test("every spawn point is a marker, and the first active one is the entry", () => {
  const { markers, entry } = read(
    level(
      '<SpawnPoint active=false name="exit 0"/><PortalEndPoint/>',
      '<Trigger><events><TeamSpawnPoint team=3 position="5,6,7" direction="1,0,0"/></events></Trigger>',
    ),
  );
  expect(markers).toMatchObject([
    { name: "exit 0", class: "spawn", properties: { active: false } },
    { name: "spawn 2", class: "spawn", properties: { active: true, team: 3 } },
    { name: "exit 0-2", class: "exit" },
  ]);
  expect(entry).toEqual({ x: 5, y: -7, z: 6, heading: expect.closeTo(0), pitch: 0, roll: 0 });
  expect(read(level('<SpawnPoint active=0 position="5,6,7"/>')).entry).toMatchObject({ x: 0, y: 0, z: 0 });
});

describe("the syntax", () => {
  test.each([
    ["no quotes", level("<SpaceBoundaries maxDistance=5/>")],
    ["any case, and spaces", level("<spaceboundaries MAXDISTANCE\n=\n' 5.0f '></SpaceBoundaries >")],
    ["no-break spaces", level("<SpaceBoundaries\u00a0maxDistance\u00a0=5/>")],
    ["comments", level("<!--SpaceBoundaries/--><!-- -- <SpaceBoundaries/> --><SpaceBoundaries maxDistance=5 />")],
    ["templates", level("<Template><A><SpaceBoundaries/></A></Template><Template/><SpaceBoundaries maxDistance=5 />")],
    [
      "Lua between elements",
      level('<?lua if a<b then f("?><SpaceBoundaries/>") end ?><SpaceBoundaries maxDistance=5 />'),
    ],
    ["Lua in comments", level("<!-- <?lua --> ?> <SpaceBoundaries/> --><SpaceBoundaries maxDistance=5 />")],
    [
      "Lua in scenery",
      level('<A <?lua x = 1 ?> b="<?lua f("/>") ?>" c=<?lua\ng()\n?>/><SpaceBoundaries maxDistance=5 />'),
    ],
    ["faults in scenery", level('<A position="far"><attached><B/></attached></A><SpaceBoundaries maxDistance=5 />')],
    [
      "plain XML",
      '\ufeff<?xml version="1.0"?>\r\n<!DOCTYPE w><w><![CDATA[<a>]]><SpaceBoundaries maxDistance="&#53;"/></w>',
    ],
    ["no root", '<SpaceBoundaries maxDistance="5"/>'],
  ])("allows %s", (_, text) => {
    expect(read(text)).toMatchObject({ boundaries: [{ radius: 5 }], warnings: [] });
  });

  test.each(["1,2,3", " { 1 , 2.0, 3e0 } ", "(1,2,3)"])("allows the vector %s", (vector) => {
    expect(read(level(`<SpaceBoundaries position="${vector}"/>`)).boundaries![0]!.center).toEqual([1, -3, 2]);
  });

  test("drops Lua from a value that matters, with a warning at its line", () => {
    const { boundaries, warnings } = read(
      level("<?lua\n\n?><SpaceBoundaries", 'maxDistance="<?lua print("9") ?>"', 'position="1,-<?lua f(1,2) ?>,3"/>'),
    );
    expect(boundaries).toMatchObject([{ radius: 3000, center: [1, -3, 0] }]);
    expect(warnings).toEqual([
      'a.oxw, line 5, SpaceBoundaries: maxDistance holds Lua, which is not run, so "3000" is used',
      'a.oxw, line 6, SpaceBoundaries: position holds Lua, which is not run, so "1,0,3" is used',
    ]);
  });

  test.each([
    ["<SpaceBoundaries <?lua f() ?>/>", "Lua among the attributes is not run"],
    ["<SpaceBoundaries template=big />", 'the template "big" is not applied'],
    ["<SpaceBoundaries active=false />", "it is inactive, but applies"],
    ["<SpaceBoundaries maxDistance=1 maxdistance=2 />", 'maxDistance is given more than once, so "2" is used'],
    [`${ENDS}<PortalLink fromID=1 toID=2 /><PortalLink fromID=1 toID=1 />`, 'has the fromID "1" too'],
    ["</Model>", '"</Model>" closes nothing'],
    ["<Template>", '"Template" is not closed, so it holds everything up to line 3'],
  ])("warns of %s", (line, cause) => {
    const { warnings } = read(level(line));
    expect(warnings).toEqual([expect.stringContaining(cause)]);
    expect(warnings[0]).toMatch(/^a\.oxw, line 2\b/);
  });
});

describe("bad input", () => {
  const MODES = "reactionMode must be 0 (keep in), 1 (damage outside) or 2 (keep out)";

  test.each([
    ["SpaceBoundaries", "maxDistance=-5", 'maxDistance must be more than 0, not "-5"'],
    ["SpaceBoundaries", "maxDistance=big", 'maxDistance must be a number, not "big"'],
    ["SpaceBoundaries", 'maxDistance=""', 'maxDistance must be a number, not ""'],
    ["SpaceBoundaries", "maxDistance=1e9", 'maxDistance must be at most 100000000, not "1e9"'],
    ["SpaceBoundaries", "reactionMode=3", `${MODES}, not "3"`],
    ["SpaceBoundaries", "reactionMode=bounce", `${MODES}, not "bounce"`],
    ["SpaceBoundaries", "healthDecrease=-1", 'healthDecrease must be 0 or more, not "-1"'],
    ["SpawnPoint", 'position="1,2"', 'position must be 3 numbers with commas between them, not "1,2"'],
    ["SpawnPoint", 'position="1,y,3"', 'each part of position must be a number, not "y"'],
    ["SpawnPoint", 'position="2e8,0,0"', 'position must be within ±100000000, not "2e8,0,0"'],
    ["SpawnPoint", 'orientation="0,0,0,0"', "orientation must be a quaternion w,x,y,z that is not all zero"],
    ["SpawnPoint", "active=maybe", 'active must be true or false, not "maybe"'],
    ["PortalEndPoint", "id=3 distance=-1", 'distance must be 0 or more, not "-1"'],
    ["PortalEndPoint", "id=1.5", 'id must be a whole number, not "1.5"'],
    ["PortalLink", "fromID=1 toID=9", 'toID is "9", but no PortalEndPoint has that id'],
  ])("%s %s is refused at the attribute's line", (tag, attributes, cause) => {
    expect(() => read(level(ENDS, `<${tag}`, `${attributes} />`))).toThrow(`a.oxw, line 4, ${tag}: ${cause}`);
  });

  test.each([
    [" \n", "a.oxw: it is empty"],
    ["<html><body>a level</body></html>", "a.oxw: not an Orxonox level"],
    ["just words", "a.oxw: not an Orxonox level"],
    ["<Level>\r<Scene>\r\n<A/>", 'a.oxw, line 2: the level is cut short: "Scene" is not closed'],
    ['<Level>\n<A b="1', 'line 2: the level is cut short: the tag "A" does not end'],
    ["<SpawnPoint/>\n<Spa", 'line 2: the level is cut short: the tag "<Spa" does not end'],
    ["<Level/>\n<!-- a", 'line 2: the level is cut short: "<!--" has no "-->"'],
    ["<Level/>\n<?lua f(", 'line 2: the level is cut short: "<?lua" has no "?>"'],
    [level('<A b="1/>', '<SpaceBoundaries maxDistance="5"/>'), 'line 3: "5\\"" in the tag "A" is no attribute'],
    [level("<PortalLink toID=1/>"), "line 2, PortalLink: fromID is missing"],
    [
      level('<A scale=1e300><attached><SpawnPoint position="9,0,0"/></attached></A>'),
      '"9,0,0" is more than 100000000 m',
    ],
  ])("%j is refused", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test("of any size ends at a limit", () => {
    expect(() => read("<A>".repeat(MAX_DEPTH + 1))).toThrow("line 1: elements are nested more than 256 deep");
    expect(() => read("<A/>".repeat(MAX_NODES + 1))).toThrow("line 1: more than 500000 tags and attributes");
    expect(radii("<SpaceBoundaries/>".repeat(MAX_OBJECTS))).toHaveLength(MAX_OBJECTS);
    expect(() => read("<SpaceBoundaries/>\n".repeat(MAX_OBJECTS + 1))).toThrow(
      "line 4097, SpaceBoundaries: more than 4096",
    );
    expect(() => read(`<SpawnPoint name=${"a".repeat(257)}/>`)).toThrow("name must be at most 256 characters long");
    const file = write({ "a.oxw": "" });
    truncateSync(file, MAX_LEVEL_BYTES + 1);
    expect(() => readOrxonox(file)).toThrow("the limit for a level is 16 MiB");
  });

  const WHOLE = `<LevelInfo name="a"/><?lua f("b") ?>${level(ENDS, "<!-- c --><PortalLink fromID=1 toID=2/>")}`.trim();

  test("that is cut short anywhere is refused", () => {
    for (let length = 0; length < WHOLE.length - 1; length++) {
      expect(() => read(WHOLE.slice(0, length)), WHOLE.slice(0, length)).toThrow(InputError);
    }
  });

  test("that is damaged anywhere is read or refused, and never crashes", () => {
    const scraps = fc.constantFrom("", "<", ">", "/", '"', "=", "&#0;", "</", "<?lua ?>", "-", "\n");
    fc.assert(
      fc.property(fc.nat(WHOLE.length), fc.nat(4), scraps, (at, cut, scrap) => {
        try {
          expect(read(WHOLE.slice(0, at) + scrap + WHOLE.slice(at + cut)).dimensions).toBe(3);
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
        }
      }),
      { numRuns: 300 },
    );
  });
});
