import { deflateSync, gzipSync } from "node:zlib";
import { objects, painted, props, sheet, tmj, tmx } from "../../src/formats/tiled/fixtures.ts";
import type { Sample } from "./mutate.ts";

// In each sample, the first file is the one that is opened.
const json = JSON.stringify;
const GIDS = Buffer.from(Uint32Array.from({ length: 12 }, (_, at) => at % 3).buffer);
/** One raw block, with its size in the header. */
const ZSTD = Buffer.concat([Buffer.from("28b52ffd2030810100", "hex"), GIDS]);
const packed = (compression: string, bytes: Buffer) =>
  painted(compression, ["....", "....", "...."], { encoding: "base64", compression, data: bytes.toString("base64") });
const corners = [
  [0, 0],
  [9, 0],
  [4, 8],
].map(([x, y]) => ({ x, y }));
const box = { x: 2, y: 2, width: 8, height: 8 };

const things = objects([
  { id: 1, name: "start", point: true, x: 5, y: 25 },
  { id: 2, name: "mist", ...box, rotation: 30, ...props({ fogFar: 20, priority: 2, playAudio: "a.ogg", capacity: 3 }) },
  { id: 3, name: "wood", type: "forest", x: 20, y: 3, polygon: corners, ...props({ forestCount: 5 }) },
  { id: 4, name: "door", ...box, ellipse: true, ...props({ exitUrl: "b.tmx#in" }) },
  { id: 5, name: "fence", x: 25, y: 15, polyline: corners, ...props({ collides: true }) },
  { id: 6, template: "t.tj", x: 30, y: 30 },
  { id: 7, name: "window", point: true, x: 15, y: 25, ...props({ portalTo: "b.tmx#in" }) },
]);
const FILES = {
  "a.tmj": json(
    tmj(
      [
        {
          type: "group",
          name: "g",
          offsetx: 1,
          layers: [painted("floor", ["1..2", "....", "...3"], props({ silent: true }))],
        },
        things,
      ],
      {
        tilesets: [{ firstgid: 1, source: "s.tsj" }],
      },
    ),
  ),
  "b.tmx": tmx(`<tileset firstgid="1" source="x.tsx"/>
    <layer name="l" width="4" height="3"><data encoding="csv">1,0,0,0,0,0,0,0,0,0,0,2</data></layer>
    <imagelayer name="i" offsetx="3"><image source="sheet.png" width="20" height="20"/></imagelayer>
    <objectgroup name="o"><object id="1" name="in" x="15" y="15"><point/></object><object id="3" template="u.tx" x="5" y="25"/>
    <object id="2" x="20" y="1"><polygon points="0,0 5,0 5,5"/><properties><property name="exitUrl" value="a.tmj"/>
    <property name="n" type="int" value="3"/><property name="c" type="class"><properties><property name="f" type="float" value="0.5"/></properties></property>
    </properties></object></objectgroup>`),
  "s.tsj": json(
    sheet({
      spacing: 0,
      margin: 0,
      columns: 2,
      tilecount: 4,
      tiles: [
        { id: 1, ...props({ collides: true }) },
        { id: 2, objectgroup: objects([{ ...box, template: "v.tj" }]), animation: [{ tileid: 0, duration: 100 }] },
      ],
    }),
  ),
  "x.tsx":
    '<tileset tilewidth="10" tileheight="10"><tileoffset x="1" y="1"/><image source="sheet.png" width="20" height="20"/><tile id="1"><objectgroup><object x="1" y="1" width="5" height="5"/></objectgroup></tile></tileset>',
  "t.tj": json({
    type: "template",
    tileset: { firstgid: 1, source: "s.tsj" },
    object: { gid: 3, width: 10, height: 10 },
  }),
  "v.tj": json({ type: "template", object: box }),
  "u.tx": '<template><tileset firstgid="1" source="x.tsx"/><object gid="2" width="10" height="10"/></template>',
};
const chunks = [{ x: -2, y: 0, width: 2, height: 2, data: [1, 0, 0, 1] }];
const pattern = { regexp: "m(\\d+)_(\\d+)", multiplierX: 40, multiplierY: 30, offsetX: 0 };

const CLASSES = [
  { type: "class", name: "Stats", useAs: ["property"], members: [{ name: "hp", type: "int", value: 5 }] },
  { type: "class", name: "Den", members: [{ name: "boss", type: "class", propertyType: "Stats", value: { hp: 9 } }] },
];

/** Apart from `TILED`, since a damaged project file would spoil every other map in its folder. */
export const PROJECTS: Sample[] = [
  {
    "p.tmj": json(
      tmj([painted("colliders", ["1...", "....", "...."]), objects([{ type: "Den", ...box }])], {
        tilesets: [sheet({ tiles: [{ id: 0, animation: [{ tileid: 1, duration: 100 }] }] })],
      }),
    ),
    "p.tiled-project": json({ folders: ["maps"], propertyTypes: CLASSES }),
  },
];

export const TILED: Sample[] = [
  FILES,
  {
    "z.tmj": json(
      tmj([packed("gzip", gzipSync(GIDS)), packed("zlib", deflateSync(GIDS)), packed("zstd", ZSTD)], {
        tilesets: [sheet()],
      }),
    ),
  },
  {
    "w.world": json({ maps: [{ fileName: "m.tmj", x: -40, y: 0 }], patterns: [pattern] }),
    "m.tmj": json(
      tmj([{ type: "tilelayer", name: "c", chunks, ...props({ collides: true }) }], {
        infinite: true,
        tilesets: [sheet()],
      }),
    ),
    "m1_0.tmj": json(tmj([objects([{ ...box, ...props({ exitUrl: "w.world" }) }])])),
  },
  ...["isometric", "hexagonal"].map((orientation) => ({
    "o.tmj": json(
      tmj([painted("walls", ["11..", "....", "...1"], props({ collides: true })), objects([{ name: "z", ...box }])], {
        ...{ orientation, staggeraxis: "y", staggerindex: "odd", hexsidelength: 4, tilesets: [sheet()] },
      }),
    ),
  })),
];

const RED = '<Color R="1" G="0" B="0"/>';
export const MULTIVERSE: Sample[] = [
  {
    "a.mvw": `<World Name="w" Version="2"><GlobalFog Near="500" Far="20000">${RED}</GlobalFog>
      <Ocean DisplayOcean="True" SeaLevel="-2000"/><GlobalDirectionalLight><Direction x="0" y="-0.6" z="0.8"/>
      <Diffuse R="0" G="1" B="0"/><Specular R="0" G="0" B="1"/></GlobalDirectionalLight>
      <WorldCollection Name="b" Filename="b.mwc"/></World>`,
    "b.mwc": `<WorldObjectCollection><WorldCollection Name="c" Filename="c.mwc"/><Boundary Name="pond" Priority="30">
      <PointCollection><Point x="0" y="7" z="0"/><Point x="4000" y="7" z="0"/><Point x="0" y="7" z="-2000"/></PointCollection>
      <Water Height="250"/><Sound Filename="frog.ogg" Gain="0.5" Loop="False"/><AmbientLight>${RED}</AmbientLight>
      <Forest Name="wood" Seed="7" WindSpeed="0.3"><WindDirection x="0" y="0" z="1"/><Tree Name="oak" Scale="10000" ScaleVariance="1000" Instances="12"/></Forest>
      <Grass Name="lawn"><PlantType Name="rose" Instances="9" ScaleHeightLow="500" ScaleHeightHi="800" R="1" G="0" B="0"/></Grass>
      <NameValuePairs><NameValuePair Name="a" Value="1" Type="Float"/></NameValuePairs></Boundary></WorldObjectCollection>`,
    "c.mwc": `<WorldObjectCollection><WorldCollection Name="b" Filename="b.mwc"/><Waypoint Name="spawn"><Position x="1" y="3000" z="2000"/>
      <Orientation x="0" y="0.5" z="0" w="0.5"/><SpawnGen TemplateName="wolf" RespawnTime="5000" NumSpawns="3" SpawnRadius="10000"/></Waypoint></WorldObjectCollection>`,
  },
];

export const ORXONOX: Sample[] = [
  {
    "a.oxw": `<LevelInfo name = "Salt &amp; ice"/><?lua include("a.oxw") ?><!-- a note --><Level name="Cold"><Scene>
      <SpawnPoint position="1,2,3" lookat="0,0,9"/><SpawnPoint position="5,0,0" orientation="1,0,0,0" yaw=20 />
      <SpaceBoundaries name=rim position="1,2,3" maxDistance=900 warnDistance=8 showDistance=7 reactionMode=1 healthDecrease=5 />
      <Ship velocity="0,0,-3" scale=2 scale3D="1,2,1" direction="1,0,0" pitch=10><attached><SpaceBoundaries position="200,0,0" maxDistance=9 reactionMode=2 /></attached></Ship>
      <PortalEndPoint id=1 position="100,2,3"/><PortalEndPoint id=2 position="0,300,0" distance=40 reenterDelay=1.5/>
      <?lua for i = 1, 3 do ?><Planet position="<?lua print(i) ?>,0,0"/><?lua end ?><PortalLink fromID=1 toID=2/></Scene></Level>`,
  },
];

export const UUID = "0a1b2c3d-0000-4000-8000-00000000000f";
export const REGIONS: Sample[] = [
  {
    "a.xml":
      '<Nini><Section Name="A"><Key Name="Location" Value="1,2"/><Key Name="SizeX" Value="256"/></Section></Nini>',
  },
  { "a.xml": '<Root><Config sim_name="A" sim_location_x="1" sim_location_y="2"/></Root>' },
  {
    "a.ini": `; A note\n[Home]\nRegionUUID = ${UUID}\nLocation = 1000,1001\nSizeX = 512\nSizeY = 512\nMaxAgents = 40
DefaultLanding = <70, 2.5, 30>\nWaterHeight = 20\n[Side]\nLocation = "1002,1001"\nMaxPrims = 15000\n`,
  },
  { "b.ini": "[Hill]\nLocation = 1,1\nTerrain = hill.r32\n", "hill.r32": Buffer.alloc(4 * 256 ** 2) },
];

export const WORLDS: Sample[] = [
  {
    "a.yaml": `marchland: 1
spaces:
  yard:
    bounds: {minX: 0, minY: 0, maxX: 60, maxY: 40}
    markers: [{name: "start", x: 8, y: 20, properties: {"a": 1}}]
    walls: [{solid: true, points: [14, 6, 20, 6, 20, 12]}]
    zones:
      - {name: "marsh", shape: &disc {kind: circle, x: 50, y: 8, radius: 1.5}, features: {fog: {near: 2, far: 30, color: [0.5, 0.6, 0.5]}}}
    doors: [{name: "stairs", shape: *disc, to: "cellar"}]
    portals: [{name: grate, x: 22, y: 30, to: "yard#start", opening: 3}]
  cellar: {include: b.tmj, remove: {zones: ["desk"]}, boundaries: [{radius: 100}]}
  isle: {regions: [{name: "home", x: 0, y: 0, size: 256}]}
`,
    "b.tmj": json(tmj([objects([{ name: "desk", ...box }])])),
  },
];
