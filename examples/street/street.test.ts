import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Client, connect } from "marchland/client";
import { serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer } from "../../test/support/browser.ts";
import { freePorts } from "../../test/support/ports.ts";
import { available } from "../../test/support/services.ts";
import { game } from "./game.ts";
import type { Link } from "./link.ts";
import { roomWorld } from "./room.ts";
import { streetWorld } from "./street.ts";

const PATIENCE = { timeout: 30_000 };
const base = fileURLToPath(new URL(".", import.meta.url));

async function prepare(): Promise<{ link: Link; data: string }> {
  const [roomUrl = "", streetUrl = ""] = (await freePorts(2)).map((port) => `http://127.0.0.1:${port}/`);
  const data = mkdtempSync(join(tmpdir(), "marchland-street-"));
  onTestFinished(() => rmSync(data, { recursive: true }));
  return { link: { roomUrl, streetUrl, windowKey: "the key of the window", doorKey: "the key of the door" }, data };
}

async function enter(url: string, name: string): Promise<Client<typeof game>> {
  const client = await connect(game, url, { name });
  onTestFinished(() => client.close());
  return client;
}

test.skipIf(!available.chromium)(
  "a player sees another through the window, walks out to meet her, and walks back in",
  async () => {
    const { link, data } = await prepare();
    const [PORT, STREET_PORT] = [link.roomUrl, link.streetUrl].map((url) => new URL(url).port);
    const both = spawn(join(base, "../../node_modules/.bin/jiti"), [join(base, "start.ts")], {
      env: { ...process.env, PORT, STREET_PORT, MARCHLAND_DATA: data },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const ended = once(both, "exit");
    onTestFinished(async () => {
      both.kill("SIGINT");
      expect(await ended).toEqual([0, null]);
    });
    const [browser] = await Promise.all([launchBrowser(available.chromium!), once(both.stdout, "data")]);
    onTestFinished(() => browser.close());
    const ada = await enter(link.streetUrl, "Ada");
    // The door in the street says 127.0.0.1.
    const home = link.roomUrl.replace("127.0.0.1", "localhost");
    const page = await openViewer(browser, `${home}?name=Bea`, { viewport: { width: 720, height: 480 } });
    const players = (): Promise<{ id: string; name?: string; portal: string | null }[]> =>
      page.evaluate(() => {
        const client = window.marchland;
        const seen = [...client.entities.values()].filter(({ player }) => player);
        return seen.map(({ id, portal }) => ({ id, portal, name: client.profile(id)?.name }));
      });

    await page.locator("#labels .player.far", { hasText: "Ada" }).waitFor();
    expect(await players()).toEqual([
      { id: expect.any(String), name: "Bea", portal: null },
      { id: expect.not.stringMatching(`^${ada.me.id}$`), name: "Ada", portal: "window" },
    ]);

    const indoors = await page.evaluate(() => window.marchland.me.id);
    const picture = page.waitForResponse((response) => response.url().startsWith(`${link.streetUrl}pictures/`));
    // Along the front wall, which gives way at the door.
    await page.keyboard.down("s");
    await page.keyboard.down("d");
    await page.waitForFunction((url) => window.marchland.url === url, link.streetUrl);
    await page.keyboard.up("s");
    await page.keyboard.up("d");
    await page.locator("#world", { hasText: new URL(link.streetUrl).host }).waitFor();
    expect((await picture).ok()).toBe(true);
    await page.locator("#labels .player:not(.far)", { hasText: "Ada" }).waitFor();
    expect(await players()).toContainEqual({ id: ada.me.id, name: "Ada", portal: null });
    const bea = await page.evaluate(() => window.marchland.me.id);
    await expect.poll(() => ada.entities.has(bea) && ada.profile(bea)?.name, PATIENCE).toBe("Bea");
    expect(page.url()).toBe(`${home}?name=Bea`);

    await page.reload();
    await page.locator("#space", { hasText: "street" }).waitFor();
    expect(await page.evaluate(() => window.marchland.me.id)).toBe(bea);

    // The keys are pressed from within the page, so that a slow test does not walk past the door.
    await page.evaluate((street) => {
      const { marchland } = window;
      const key = (code: string, down: boolean) =>
        dispatchEvent(new KeyboardEvent(down ? "keydown" : "keyup", { code }));
      marchland.onFrame(() => {
        const [{ x }, outside] = [marchland.me.latest, marchland.url === street];
        key("KeyW", outside);
        key("KeyA", outside && x > 22.9);
        key("KeyD", outside && x < 22.1);
      });
    }, link.streetUrl);
    await page.locator("#space", { hasText: "room" }).waitFor();
    expect(await page.evaluate(() => [window.marchland.url, window.marchland.me.id])).toEqual([home, indoors]);
  },
);

test("the window empties when the street stops and fills when it restarts, and the door leads back in", async () => {
  const { link, data } = await prepare();
  const start = async (make: typeof roomWorld, url: string): Promise<{ close(): Promise<void> }> => {
    const { port } = new URL(url);
    const world = await serve(make(link), { base, port: Number(port), data: join(data, port), logLevel: "silent" });
    onTestFinished(() => world.close());
    return world;
  };
  const street = await start(streetWorld, link.streetUrl);
  await start(roomWorld, link.roomUrl);
  const bea = await enter(link.roomUrl, "Bea");
  const outside = (): number => [...bea.entities.values()].filter(({ portal }) => portal === "window").length;
  await expect.poll(outside, PATIENCE).toBeGreaterThan(0);

  await street.close();
  await expect.poll(() => bea.entities.size, PATIENCE).toBe(1);
  await start(streetWorld, link.streetUrl);
  await expect.poll(outside, PATIENCE).toBeGreaterThan(0);

  const ada = await enter(`${link.streetUrl}#pavement`, "Ada");
  ada.me.move({ x: 0, y: -1 });
  await expect.poll(() => ada.url, PATIENCE).toBe(link.roomUrl);
  await expect.poll(() => bea.entities.get(ada.me.id)?.portal, PATIENCE).toBeNull();
});
