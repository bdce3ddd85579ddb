import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Scene } from "../../../space/scene.ts";
import { NearbyRegions } from "./regions.ts";

const SPACE = { dimensions: 2 as const, name: "isles", instanceId: null, unit: 256, viewRadius: 64, hasTerrain: true };
const ART = { images: [], stamps: [], layers: [], background: null };
const SCENE: Scene = {
  bounds: null,
  northUp: true,
  namedRegions: true,
  gridUrl: "grid?space=isles",
  doors: [],
  markers: [],
  sphericalDoors: [],
  hasRooms: false,
  walls: [],
  zones: [],
  portals: [],
  art: ART,
};
const WORLD = "http://127.0.0.1/";
const AREA = { minX: -2000, minY: -2000, maxX: 2000, maxY: 2000 };
const LARGE = { x: 0, y: 0, size: 512 };
const BESIDE = { x: 512, y: 256, size: 256 };
const AT_THE_CORNER = { x: -256, y: 512, size: 256 };

const answer = (...regions: object[]): unknown => vi.stubGlobal("fetch", async () => Response.json({ regions }));
beforeEach(() => void vi.stubGlobal("location", new URL(WORLD)));
afterEach(() => vi.unstubAllGlobals());

test("a border runs only where two regions meet, and there is no ground in the gaps", async () => {
  const regions = new NearbyRegions(WORLD, SPACE, SCENE, new AbortController().signal, async () => SCENE);
  answer(LARGE, BESIDE, AT_THE_CORNER);
  await regions.follow({ x: 0, y: 0 });
  expect(regions.bordersIn(AREA)).toEqual([[512, 256, 512, 512]]);
  expect([regions.covers(600, 300), regions.covers(600, 100)]).toEqual([true, false]);
});

test("a region that has been removed goes, but not because the server fails to answer", async () => {
  const regions = new NearbyRegions(WORLD, SPACE, SCENE, new AbortController().signal, async () => SCENE);
  answer(LARGE, BESIDE);
  await regions.follow({ x: 0, y: 0 });
  vi.stubGlobal("fetch", async () => new Response(null, { status: 503 }));
  await expect(regions.follow({ x: 300, y: 0 })).rejects.toThrow("503");
  expect(regions.covers(600, 300)).toBe(true);
  answer(LARGE);
  await regions.follow({ x: 0, y: 0 });
  expect(regions.covers(600, 300)).toBe(false);
});

test("after a new login, the grid is asked at the URL of the new session", async () => {
  const renewed = { ...SCENE, gridUrl: "grid?space=isles&signature=new" };
  const regions = new NearbyRegions(WORLD, SPACE, SCENE, new AbortController().signal, async () => renewed);
  vi.stubGlobal("fetch", async ({ searchParams }: URL) =>
    searchParams.get("signature") === "new"
      ? Response.json({ regions: [BESIDE] })
      : new Response(null, { status: 401 }),
  );
  await expect(regions.follow({ x: 0, y: 0 })).rejects.toThrow("401");
  await regions.follow({ x: 300, y: 0 });
  expect(regions.covers(600, 300)).toBe(true);
});
