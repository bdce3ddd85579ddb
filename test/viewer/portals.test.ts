import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decode, encode } from "fast-png";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { defineGame, entity, walk } from "../../src/index.ts";
import { defineSetup, serve } from "../../src/server/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { freePorts } from "../support/ports.ts";
import { available } from "../support/services.ts";

const PATIENCE = { timeout: 30_000 };
const game = defineGame({ entities: { guest: entity({ player: true, movement: walk({ speed: 6 }) }) } });
const urlAt = (port: number): string => `http://127.0.0.1:${port}/`;

/** A triangle 100 m tall, far from its origin, whose picture is a part of its own. */
function model(picture: string): string {
  const corners = Buffer.from(new Float32Array([500, 50, 0, 600, 50, 0, 550, 150, 0]).buffer);
  const material = { doubleSided: true, extensions: { KHR_materials_unlit: {} } };
  return JSON.stringify({
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit"],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, rotation: [0, Math.sin(0.4), 0, Math.cos(0.4)] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ ...material, pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: picture }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [500, 50, 0], max: [600, 150, 0] }],
    bufferViews: [{ buffer: 0, byteLength: corners.length }],
    buffers: [
      { byteLength: corners.length, uri: `data:application/octet-stream;base64,${corners.toString("base64")}` },
    ],
  });
}

/** Gives the paths that it is asked for. A URL in place of a file is a redirect. */
async function serveFiles(port: number, files: Record<string, string | Uint8Array | URL>): Promise<string[]> {
  const asked: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    asked.push(url);
    const file = files[url];
    response.setHeader("Access-Control-Allow-Origin", "*");
    if (file instanceof URL) response.writeHead(302, { Location: file.href }).end();
    else response.writeHead(file ? 200 : 404).end(file);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return asked;
}

/** A lawn with an entrance, and doors to the west and east of that. */
async function serveLawn(port: number, [west, east]: string[], avatarHosts: string[] = []): Promise<void> {
  const doors = [west, east].flatMap((to, i) =>
    to ? { name: `door ${i}`, to, shape: { kind: "circle", x: 17 + i * 6, y: 20, radius: 2 } as const } : [],
  );
  const markers = [{ name: "gate", x: 20, y: 20 }];
  const setup = defineSetup(game, { avatarHosts, spaces: { lawn: { doors, markers, entrances: ["gate"] } } });
  const data = mkdtempSync(join(tmpdir(), "marchland-lawn-"));
  const world = setup.world({ join: (_guest, enter) => enter("guest", { at: { x: 5, y: 5 } }) });
  const running = await serve(world, { port, data, logLevel: "silent" });
  onTestFinished(async () => {
    await running.close();
    rmSync(data, { recursive: true });
  });
}

describe.skipIf(!available.chromium)("the viewer, among other servers", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser(available.chromium!);
  });
  afterAll(() => browser?.close());

  async function open(): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
    onTestFinished(() => page.close());
    return page;
  }

  test("avatars come from the allowed hosts alone, at the size of a person", async () => {
    const [home = 0, allowed = 0, forbidden = 0] = await freePorts(3);
    const magenta = encode({ width: 1, height: 1, data: new Uint8Array([255, 0, 255, 255]) });
    const refused = await serveFiles(forbidden, { "/good.gltf": model("skin.png"), "/skin.png": magenta });
    const asked = await serveFiles(allowed, {
      "/good.gltf": model("skin.png"),
      "/skin.png": magenta,
      "/leaky.gltf": model(`${urlAt(forbidden)}skin.png`),
      "/moved.gltf": new URL("good.gltf", urlAt(forbidden)),
      "/huge.gltf": model("skin.png") + " ".repeat(5 * 2 ** 20),
      "/broken.gltf": "{",
    });
    // The door puts the forbidden host in the page's policy, so only the viewer's own check stands in the way.
    await serveLawn(home, [urlAt(forbidden)], [`127.0.0.1:${allowed}`]);
    const bad = ["broken", "huge", "leaky", "moved"].map((name) => `${urlAt(allowed)}${name}.gltf`);
    for (const avatar of [...bad, `${urlAt(forbidden)}good.gltf`]) {
      const client = await connect(urlAt(home), { avatar });
      onTestFinished(() => client.close());
    }
    const page = await open();
    const givenUp: string[] = [];
    page.on("console", (message) => givenUp.push(...(/^The avatar (\S+)/.exec(message.text())?.slice(1) ?? [])));
    await page.goto(`${urlAt(home)}?avatar=${urlAt(allowed)}good.gltf`);

    const magentaPixels = async (): Promise<number> => {
      const { data, channels } = decode(await page.screenshot());
      return data.filter((red, i) => i % channels === 0 && red > 240 && data[i + 1]! < 20 && data[i + 2]! > 240).length;
    };
    await expect.poll(magentaPixels, PATIENCE).toBeGreaterThan(50);
    // At 28 pixels to the metre.
    expect(await magentaPixels()).toBeLessThan(1500);
    await expect.poll(() => givenUp.toSorted(), PATIENCE).toEqual(bad);
    expect(asked).toContain("/skin.png");
    expect(refused).toEqual([]);
  });

  test("a door that fails is a toast, and one beyond the page's policy is a link", async () => {
    const [home = 0, next = 0, down = 0, onward = 0] = await freePorts(4);
    const asked = await serveFiles(onward, {});
    await serveLawn(home, [urlAt(down), `${urlAt(next)}#gate`]);
    await serveLawn(next, ["", `${urlAt(onward)}#porch`]);
    const page = await open();
    await page.goto(`${urlAt(home)}#gate`);
    await page.locator("#status").waitFor({ state: "hidden" });
    expect(await page.evaluate(() => [window.marchland.me.x, location.hash])).toEqual([20, ""]);

    await page.keyboard.down("a");
    await page.locator("#toasts", { hasText: `The door to 127.0.0.1:${down} did not open` }).waitFor();
    await page.keyboard.up("a");
    await page.goto("about:blank");
    await page.goto(`${urlAt(home)}#gate`);
    await page.locator("#status").waitFor({ state: "hidden" });
    await page.keyboard.down("d");
    expect(await page.getAttribute("#toasts a", "href")).toBe(`${urlAt(onward)}#porch`);
    expect(await page.textContent("#world")).toBe(`visiting 127.0.0.1:${next}`);
    expect(asked).toEqual([]);
    await page.keyboard.up("d");
    await Promise.all([page.waitForRequest(urlAt(onward)), page.locator("#toasts a").last().click()]);
  });
});
