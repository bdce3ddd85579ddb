import { expect, test } from "vitest";
import type { Fog, Sound } from "../../src/space/map.ts";
import { box, type Player, Yard } from "../support/yard.ts";

const fog = (far: number): Fog => ({ near: 1, far, color: [0.5, 0.5, 0.5] });
const sound = (url: string, volume = 1): Sound => ({ url, volume, loop: true });
const DAY = { color: [1, 1, 1] } as const;
const DUSK = { color: [0.25, 0, 0] } as const;
const SUN = { direction: [0, 0, -1], diffuse: [1, 1, 0], specular: [0, 1, 1] } as const;

/** The names of the features in each change from now on. */
function changesOf(player: Player): (readonly string[])[] {
  const changes: (readonly string[])[] = [];
  player.onEnvironment((_, changed) => changes.push(changed));
  changes.length = 0;
  return changes;
}

test("each feature comes from the highest zone that has it, the first of equals, or else the space", async () => {
  const yard = new Yard({
    land: {
      features: { fog: fog(500), ambientLight: DAY },
      zones: [
        { name: "low", shape: box(10, 40), priority: -1, features: { fog: fog(10), ambientLight: DUSK } },
        { name: "high", shape: box(20, 30), priority: 5, features: { fog: fog(20), directionalLight: SUN } },
        { name: "equal", shape: box(20, 30), priority: 5, features: { fog: fog(30) } },
      ],
    },
  });
  const ann = await yard.connect();
  const outside = { fog: fog(500), ambientLight: DAY, directionalLight: null };
  expect(ann.environment).toMatchObject(outside);
  const changes = changesOf(ann);
  await yard.walk(ann, 22);
  expect(ann.environment).toMatchObject({ fog: fog(20), ambientLight: DUSK, directionalLight: SUN });
  expect(await yard.run(ann, (me) => me.environment)).toEqual(ann.environment);
  await yard.walk(ann, 42);
  expect(ann.environment).toMatchObject(outside);
  const [low, high] = [
    ["fog", "ambientLight"],
    ["fog", "directionalLight"],
  ];
  expect(changes).toEqual([low, high, high, low]);
});

test("a game's own features reach handlers and clients, from features or from properties", async () => {
  const yard = new Yard({
    land: {
      zones: [
        { name: "wilds", shape: box(10, 40), features: { pvp: true } },
        { name: "inn", shape: box(20, 30), priority: 1, properties: { pvp: false, toll: 9 } },
      ],
    },
  });
  const ann = await yard.connect();
  for (const [x, expected] of [
    [3, { pvp: false, toll: 1 }],
    [12, { pvp: true, toll: 1 }],
    [22, { pvp: false, toll: 9 }],
  ] as const) {
    await yard.walk(ann, x);
    expect(ann.environment).toMatchObject(expected);
    expect(await yard.run(ann, (me) => me.environment)).toMatchObject(expected);
  }
});

test("a feature of the wrong type is a warning in a property, and an unknown one an error", () => {
  const yard = new Yard({ land: { zones: [{ name: "inn", shape: box(0, 1), properties: { toll: "high" } }] } });
  expect(yard.warnings).toEqual([expect.stringMatching(/"inn".*toll.*"high"/)]);
  const zones = [{ name: "inn", shape: box(0, 1), features: { pvp: true, fogg: fog(1) } }];
  expect(() => new Yard({ land: { zones } })).toThrow(/"inn".*"fogg"/);
});

test("sounds are a union by URL, and only starts and stops are sent", async () => {
  const yard = new Yard({
    land: {
      zones: [
        { name: "wood", shape: box(5, 20), features: { sounds: [sound("wind.ogg", 0.5), sound("owl.ogg")] } },
        { name: "shore", shape: box(10, 30), features: { sounds: [sound("wind.ogg", 0.5), sound("surf.ogg")] } },
      ],
    },
  });
  const news: unknown[] = [];
  const { joined } = yard.sim.cluster.call({ token: "ann" }, (frame) => {
    const json = /\{"(?:started|stopped|features|scenery)".*\}$/.exec(Buffer.from(frame).toString("latin1"));
    if (json && typeof frame !== "string") news.push(JSON.parse(json[0]));
  });
  await yard.sim.advance(2);
  const ann = await joined;
  const heard: string[] = [];
  ann.onEnvironment(({ sounds }) => heard.push(sounds.map(({ url }) => url).join(" ")));
  ann.me.move({ x: 1, y: 0 });
  await yard.sim.advance(4);
  expect(heard).toEqual(["", "wind.ogg owl.ogg", "wind.ogg owl.ogg surf.ogg", "wind.ogg surf.ogg", ""]);
  expect(news).toEqual([
    { started: [sound("wind.ogg", 0.5), sound("owl.ogg")] },
    { started: [sound("surf.ogg")] },
    { stopped: ["owl.ogg"] },
    { stopped: ["wind.ogg", "surf.ogg"] },
  ]);
});

test("forests, grass and water arrive with the space, wherever the player stands, and go with it", async () => {
  const plants = { name: "oak", count: 5, minHeight: 1, maxHeight: 2 };
  const forest = { name: "wood", seed: 3, windSpeed: 1, windDirection: [1, 0, 0], trees: [plants] } as const;
  const grass = { name: "lawn", seed: 4, plants: [{ ...plants, color: [0, 1, 0] }] } as const;
  const shape = box(5000, 5100);
  const yard = new Yard({
    land: {
      features: { water: { height: -2 }, fog: fog(50), sounds: [sound("wind.ogg")] },
      zones: [{ name: "far", shape, features: { forests: [forest], grass, water: { height: 3 } } }],
    },
    cellar: {},
  });
  const ann = await yard.connect();
  expect(ann.scenery).toEqual({
    forests: [{ ...forest, shape }],
    grass: [{ ...grass, shape }],
    water: [
      { height: -2, shape: null },
      { height: 3, shape },
    ],
  });
  await yard.run(ann, (me) => me.travel("cellar"));
  expect(ann.scenery).toEqual({ forests: [], grass: [], water: [] });
  expect(ann.environment).toMatchObject({ fog: null, sounds: [] });
});

test("a resumed connection changes nothing, on its own gateway or another", async () => {
  const features = { fog: fog(9), sounds: [sound("wind.ogg")], water: { height: 1 }, pvp: true };
  const yard = new Yard({ land: { zones: [{ name: "bog", shape: box(0, 9), features }] } }, { sim: { gateways: 2 } });
  const ann = await yard.connect();
  const { environment, scenery } = ann;
  const changes = changesOf(ann);
  let sceneries = 0;
  ann.onScenery(() => sceneries++);
  yard.sim.breakConnection(ann);
  await yard.sim.advance(3);
  yard.sim.crashGateway(0);
  await yard.sim.advance(5);
  expect([ann.status, changes, sceneries]).toEqual(["connected", [], 1]);
  expect(ann.environment.sounds[0]).toBe(environment.sounds[0]);
  expect(ann.scenery).toBe(scenery);
});

test("a sound that ended while the connection was down stops at the resume", async () => {
  const zones = [{ name: "bog", shape: box(0, 9), features: { sounds: [sound("wind.ogg")] } }];
  const yard = new Yard({ land: { zones } });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  yard.order(bob, (me) => me.removeZone("bog"));
  yard.sim.breakConnection(ann);
  await yard.sim.advance(4);
  expect(ann.environment.sounds).toEqual([]);
});
