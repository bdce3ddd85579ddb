import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Hono } from "hono";
import { afterAll, describe, expect, test, vi } from "vitest";
import type { Art, SpaceMap } from "../../space/map.ts";
import type { Scene } from "../../space/scene.ts";
import { viewerRoutes } from "./viewer.ts";

const folder = mkdtempSync(join(tmpdir(), "marchland-viewer-"));
afterAll(() => rmSync(folder, { recursive: true }));
for (const name of ["tiles.png", "unnamed.png", "notes.txt"]) writeFileSync(join(folder, name), `bytes of ${name}`);

function mapNaming(...files: string[]): SpaceMap {
  const art: Art = { images: files.map((file) => join(folder, file)), stamps: [], layers: [], background: null };
  const shape = { kind: "circle", x: 2, y: 3, radius: 1 } as const;
  return {
    name: "yard",
    file: join(folder, "yard.tmj"),
    bounds: { minX: 0, minY: 0, maxX: 8, maxY: 8 },
    walls: [{ points: [0, 0, 4, 0], solid: false }],
    zones: [{ name: "vault", class: "room", priority: 0, shape, features: {}, properties: { code: "secret" } }],
    markers: [{ name: "secret", class: "", x: 1, y: 1, z: 0, heading: 0, properties: {} }],
    paths: [],
    doors: [],
    entry: { x: 1, y: 1 },
    properties: { code: "secret" },
    art: vi.fn(() => art),
  };
}

const serving = (map: SpaceMap, space = "yard"): Hono => viewerRoutes(new Map([[space, map]]));

describe("a scene", () => {
  test("holds what is drawn, and no properties, markers or paths on the server", async () => {
    const text = await (await serving(mapNaming("tiles.png")).request("/scene?space=yard")).text();
    expect(JSON.parse(text)).toMatchObject({
      bounds: { maxX: 8 },
      walls: [{ points: [0, 0, 4, 0] }],
      zones: [{ name: "vault", class: "room", shape: { radius: 1 } }],
    });
    for (const hidden of ["secret", folder, "tiles.png"]) expect(text).not.toContain(hidden);
  });

  test("shows only the markers that are public, and none of their properties", async () => {
    const shown = { name: "inn", class: "sign", x: 1, y: 2, z: 3, heading: 1 };
    const markers = [
      { ...shown, properties: { public: true, code: "secret" } },
      ...[false, "false", 1].map((value) => ({ ...shown, name: "secret", properties: { public: value } })),
    ];
    const scene: Scene = await (await serving({ ...mapNaming(), markers }).request("/scene?space=yard")).json();
    expect(scene.markers).toEqual([shown]);
  });

  test("shows where spherical doors are, and not where they lead", async () => {
    const shown = { name: "wormhole", center: [1, 2, 3], radius: 4 } as const;
    const sphericalDoors = [{ ...shown, to: "yard#secret", delay: 2, properties: { guard: "secret" } }];
    const scene: Scene = await (await serving({ ...mapNaming(), sphericalDoors }).request("/scene?space=yard")).json();
    expect(scene.sphericalDoors).toEqual([shown]);
  });

  test("shows where portals are, and neither their keys nor where they lead", async () => {
    const shown = { name: "window", x: 1, y: 2, z: 0, heading: 1, radius: 9, opening: 2, door: true };
    const portals = [{ ...shown, to: "https://secret.example/", key: "secret", guard: "secret" }];
    const scene: Scene = await (await serving({ ...mapNaming(), portals }).request("/scene?space=yard")).json();
    expect(scene.portals).toEqual([shown]);
  });

  test("says whether the space names its regions, and nothing of them", async () => {
    const regions = [{ name: "secret", x: 0, y: 0 }];
    const sceneOf = async (map: SpaceMap): Promise<string> => (await serving(map).request("/scene?space=yard")).text();
    const [uniform, named] = [await sceneOf(mapNaming()), await sceneOf({ ...mapNaming(), regions })];
    expect([uniform, named].map((text) => JSON.parse(text).namedRegions)).toEqual([false, true]);
    expect(named).not.toContain("secret");
  });

  test("is built once, when first asked for, and is compressed", async () => {
    const map = mapNaming();
    const routes = serving(map);
    expect(map.art).not.toHaveBeenCalled();
    const plain = await routes.request("/scene?space=yard");
    const packed = await routes.request("/scene?space=yard", { headers: { "Accept-Encoding": "gzip" } });
    expect(gunzipSync(await packed.arrayBuffer()).toString()).toBe(await plain.text());
    expect(map.art).toHaveBeenCalledOnce();
  });

  test.each(["yard", "..", "a/b?c=%d & é"])("of the space %j leads to its pictures under a prefix", async (space) => {
    const app = new Hono().route("/play", serving(mapNaming("tiles.png"), space));
    const page = "http://127.0.0.1/play/";
    const scene: Scene = await (await app.request(`${page}scene?${new URLSearchParams({ space })}`)).json();
    const picture = await app.request(new URL(scene.art.images[0]!, page));
    expect(await picture.text()).toBe("bytes of tiles.png");
    expect(picture.headers.get("Content-Type")).toBe("image/png");
    expect(picture.headers.get("X-Content-Type-Options")).toBe("nosniff");
    expect(picture.headers.get("Content-Security-Policy")).toContain("default-src 'none'");
  });
});

test("the page may reach the worlds that doors lead to and no others, and takes code from none", async () => {
  const shape = { kind: "circle", x: 0, y: 0, radius: 1 } as const;
  const targets = ["wss://a.example/play#gate", "https://*.example/", "https://b;script-src/", "yard#secret"];
  const doors = targets.map((to) => ({ name: "", shape, to, properties: {} }));
  const portals = [{ name: "", x: 0, y: 0, z: 0, heading: 0, to: "https://window.example/", key: "secret" }];
  const response = await serving({ ...mapNaming(), doors, portals }).request("/policy");
  expect(await response.json()).toEqual({ worlds: ["https://a.example"], avatarHosts: [] });
  expect(response.headers.get("Content-Security-Policy")!.split("; ")).toEqual(
    expect.arrayContaining(["script-src 'self'", "connect-src 'self' https://a.example wss://a.example"]),
  );
});

test.each(["/scene?space=yard", "/pictures/0?space=yard", "/sounds/0/hum.wav", "/grid", "/policy"])(
  "another world's page may read %s",
  async (url) => {
    const routes = serving(mapNaming("tiles.png")).get("/grid", (c) => c.json({}));
    expect((await routes.request(url)).headers.get("Access-Control-Allow-Origin")).toBe("*");
  },
);

test.each([
  ["no space", "/scene"],
  ["an unknown space", "/scene?space=constructor"],
  ["a named file that is no picture", "/pictures/1?space=yard"],
  ["a picture that has gone", "/pictures/2?space=yard"],
  ["an index past the end", "/pictures/3?space=yard"],
  ["a file beside the map", "/pictures/unnamed.png?space=yard"],
  ["a path out of the assets", "/assets/..%2F..%2F..%2Fpackage.json"],
  ["an unknown asset", "/assets/nothing.js"],
])("%s is not found, and the answer names no path", async (_case, url) => {
  const response = await serving(mapNaming("tiles.png", "notes.txt", "gone.png")).request(url);
  expect([response.status, await response.text()]).toEqual([404, "404 Not Found"]);
  expect(response.headers.get("Cache-Control")).toBeNull();
});
