import { describe, expect, test } from "vitest";
import { blockedAt, type Json, objects, props, read, refusal, tmj } from "./fixtures.ts";

const door = (exitUrl: string): Json => ({ name: "door", width: 10, height: 10, ...props({ exitUrl }) });
const room = (...list: Json[]): Json => tmj([objects(list)]);
const GATE = { name: "gate", x: 15, y: 15 };

describe("portals", () => {
  const point = (properties: Json): Json => ({
    name: "pane",
    x: 5,
    y: 5,
    rotation: 90,
    point: true,
    ...props(properties),
  });

  test("show a marker of another map, which is read too", () => {
    const { maps, warnings } = read({
      "hall.tmj": room(
        point({ PortalTo: " yard.tmj#gate", portalOpening: 2, portalDoor: true, portalBothWays: "true" }),
      ),
      "yard.tmj": room(GATE),
    });
    const portal = { name: "pane", to: "yard#gate", heading: Math.PI / 2, opening: 2, door: true, bothWays: true };
    expect([maps.map(({ portals }) => portals), warnings]).toMatchObject([[[portal], []], []]);
  });

  test("and doors lead to other worlds by their URLs", () => {
    const url = "https://example.com/play#kerb";
    const exit = { ...door(""), ...props({ worldUrl: url }) };
    const { maps } = read({ "hall.tmj": room(point({ portalTo: url, portalKey: "secret" }), exit) });
    expect(maps).toMatchObject([{ portals: [{ to: url, key: "secret" }], doors: [{ to: url }] }]);
  });

  test("that show nothing are warnings", () => {
    const { warnings } = read({
      "a.tmj": room(point({ portalTo: "gone.tmj#a" }), { ...door(""), ...props({ portalTo: "#a" }) }),
    });
    expect(warnings).toEqual([
      expect.stringContaining("only a point can be a portal"),
      expect.stringContaining('portalTo "gone.tmj" is missing, so the portal leads nowhere'),
    ]);
  });
});

describe("doors", () => {
  test("lead to further spaces, and a cycle ends", () => {
    const { maps, warnings } = read({
      "hall.tmj": room(door("up%20stairs/hall.tmj?a=1#gate"), door("#gate"), GATE),
      "up stairs/hall.tmj": room(door("../hall.tmj"), GATE),
    });
    expect(maps.map(({ name, doors }) => [name, doors.map(({ to }) => to)])).toEqual([
      ["hall", ["hall-2#gate", "hall#gate"]],
      ["hall-2", ["hall"]],
    ]);
    expect(maps[0]!.doors[0]!.shape).toEqual(maps[0]!.zones[0]!.shape);
    expect(warnings).toEqual([]);
  });

  test("that lead nowhere are warnings", () => {
    const urls = ["gone.tmj", "gone.tmj#a", "https://example.com/a.tmj", "notes.txt", "b.tmj#nowhere"];
    const doors = urls.map((url, i) => ({ ...door(url), name: `d${i}` }));
    const { maps, warnings } = read({ "a.tmj": room(...doors), "b.tmj": room(), "notes.txt": "" });
    expect(maps[0]!.doors.map(({ to }) => to)).toEqual([]);
    expect(warnings).toEqual([
      expect.stringMatching(/object "d0": exitUrl "gone.tmj" is missing, so the door leads nowhere/),
      expect.stringMatching(/object "d1": exitUrl "gone.tmj" is missing/),
      expect.stringContaining('"https://example.com/a.tmj" is remote'),
      expect.stringContaining('"notes.txt" is not a Tiled map'),
      expect.stringMatching(/object "d4": .*b.tmj has no entry "nowhere"/),
    ]);
  });

  test("to a broken map name that map", () => {
    expect(refusal({ "a.tmj": room(door("b.tmj")), "b.tmj": "{" })).toMatch(/^b\.tmj, line 1/);
  });

  test("reach a limited number of maps", () => {
    const chain = Array.from({ length: 1025 }, (_, i) => [`${i}.tmj`, room(door(`${i + 1}.tmj`))]);
    expect(refusal(Object.fromEntries(chain))).toBe("1024.tmj: more than 1024 maps in all, which is the limit");
  });
});

describe("a .world", () => {
  test("is one space at its first map's scale, with the ground between maps walled off", () => {
    const { maps, warnings } = read({
      "land.world": {
        maps: [{ fileName: "a.tmj", x: -40, y: 0 }, { fileName: "gone.tmj" }],
        patterns: [{ regexp: "p(\\d+)_(\\d+)", multiplierX: 40, multiplierY: 30, offsetY: -30 }],
      },
      "a.tmj": room(),
      "p0_1.tmj": tmj([], { width: 2, height: 3, tilewidth: 20 }),
      "p0_2.tmj": room(GATE),
      "p0_2.png": "",
    });
    expect(maps).toMatchObject([{ name: "land", bounds: { minX: -4, minY: 0, maxX: 4, maxY: 6 } }]);
    expect(maps[0]!.markers).toMatchObject([{ x: 1.5, y: 4.5 }]);
    expect(blockedAt(maps[0]!, [-2, 1], [0, 1], [3, 3], [-2, 4])).toEqual([false, false, false, true]);
    expect(warnings).toEqual([expect.stringContaining('map "gone.tmj" is missing')]);
  });

  test("places isometric maps by their position on the screen", () => {
    const map = tmj([], { orientation: "isometric", tilewidth: 20 });
    const world = { maps: [{ fileName: "a.tmj" }, { fileName: "a.tmj", x: 40, y: 20 }] };
    expect(read({ "w.world": world, "a.tmj": map }).maps[0]).toMatchObject({ bounds: { maxX: 8, maxY: 3 }, walls: [] });
  });

  test("keeps doors between its maps within the space", () => {
    const { maps } = read({
      "w.world": { maps: [{ fileName: "a.tmj" }, { fileName: "b.tmj", x: 40 }] },
      "a.tmj": room(GATE, door("b.tmj#gate"), door("b.tmj")),
      "b.tmj": room(GATE, door("a.tmj#gate")),
    });
    expect(maps).toHaveLength(1);
    expect(maps[0]!.doors.map(({ to }) => to)).toEqual(["w#b/gate", "w#b", "w#gate"]);
    expect(maps[0]!.markers.slice(2)).toMatchObject([
      { name: "b/gate", x: 5.5 },
      { name: "b", x: 6 },
    ]);
  });

  test.each([
    [{}, "w.world: it lists no maps"],
    [{ maps: [{ fileName: "gone.tmj" }] }, 'none of its maps exists, such as "gone.tmj"'],
    [{ type: "world", maps: [{ fileName: "w.world" }] }, 'not a Tiled map: its type is "world"'],
    [{ maps: [{ fileName: "a.tmj", x: 1e12 }] }, "the limit is 100000000 m"],
    [{ patterns: [{ regexp: "(" }] }, 'patterns[0]: regexp "(" cannot be used'],
    [{ patterns: [{ regexp: "(a)" }] }, "must capture x and y"],
    [{ patterns: [{ regexp: "^(a+)+(b)" }] }, "timed out"],
  ])("%j is refused", (world, message) => {
    expect(refusal({ "w.world": world, "a.tmj": room(), [`${"a".repeat(60)}.tmj`]: "" })).toContain(message);
  });
});
