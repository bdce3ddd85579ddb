import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page, WebSocketRoute } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { launchBrowser, openViewer } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

const PATIENCE = { timeout: 30_000 };
/** It is small because WebGL runs in software. */
const SMALL = { viewport: { width: 320, height: 240 } };
const TINY = { viewport: { width: 160, height: 120 } };

const tiledMap = (...objects: object[]): string =>
  JSON.stringify({
    type: "map",
    orientation: "orthogonal",
    width: 16,
    height: 16,
    tilewidth: 32,
    tileheight: 32,
    tilesets: [],
    layers: [{ type: "objectgroup", objects: [{ id: 1, name: "start", point: true, x: 128, y: 128 }, ...objects] }],
  });
const exit = { name: "exitUrl", type: "string", value: "pit.tmj" };
const FILES = {
  // The start is on the door, and the pit has no way out.
  "hall.tmj": tiledMap({ id: 2, name: "trap", x: 96, y: 96, width: 64, height: 64, properties: [exit] }),
  "pit.tmj": tiledMap(),
  "plain.ini": "[Plain]\nRegionUUID = 11111111-1111-1111-1111-111111111111\nLocation = 0,0\n",
};

describe.skipIf(!available.chromium)("the viewer, for a newcomer", () => {
  let folder: string;
  let browser: Browser;
  let tavern: TestServer;
  let hall: TestServer;
  let plain: TestServer;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "marchland-test-"));
    for (const [name, contents] of Object.entries(FILES)) writeFileSync(join(folder, name), contents);
    [browser, tavern, hall, plain] = await Promise.all([
      launchBrowser(available.chromium!),
      startServer(["test/support/tavern-world.ts"]),
      startServer([join(folder, "hall.tmj")]),
      startServer([join(folder, "plain.ini")]),
    ]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), tavern?.stop(), hall?.stop(), plain?.stop()]);
    rmSync(folder, { recursive: true, force: true });
  });

  /** For tests in which requests fail, and so the console has errors. */
  async function blankPage(): Promise<Page> {
    const page = await browser.newPage(TINY);
    onTestFinished(() => page.close());
    return page;
  }
  const says = (page: Page, text: string | RegExp): Promise<void> =>
    page.locator("#status", { hasText: text }).waitFor();
  const isReady = (page: Page): Promise<void> => page.locator("#status").waitFor({ state: "hidden" });
  const stateOf = (page: Page, field: string) => (): Promise<unknown> =>
    page.evaluate((field) => window.marchland?.me.state[field], field).catch(() => null);

  test("it waits for a server that is down, frozen or gone for an hour, and keeps what was typed", async () => {
    const page = await blankPage();
    let network: "down" | "frozen" | "up" = "down";
    let socket: WebSocketRoute;
    let attempts = 0;
    await page.clock.install();
    await page.routeWebSocket(/./, (route) => {
      attempts++;
      if (network === "down") return route.close();
      socket = route;
      route.connectToServer().onMessage((message) => network === "up" && route.send(message));
    });
    await page.goto(tavern.url);
    await says(page, /Cannot join.*Trying again/);
    network = "up";
    await page.clock.fastForward(1000);
    await isReady(page);

    network = "frozen";
    for (let second = 0; second < 3; second++) await page.clock.fastForward(1000);
    await says(page, "The server is not answering");
    expect(await page.evaluate(() => window.marchland.status)).toBe("connected");
    await page.keyboard.press("Enter");
    await page.keyboard.type("hello");
    await page.keyboard.press("Enter");

    network = "down";
    await socket!.close({ code: 4998 });
    await says(page, "The connection is lost. Trying again");
    await page.clock.fastForward("01:00:00");
    const before = attempts;
    const laterAttempts = (): Promise<number> => page.clock.fastForward(3000).then(() => attempts - before);
    await expect.poll(laterAttempts, PATIENCE).toBeGreaterThan(1);
    network = "up";
    await page.clock.fastForward(3000);
    await isReady(page);
    expect(await page.inputValue("#speech")).toBe("hello");
  });

  test("a request for the map or a picture that fails is repeated", async () => {
    const page = await blankPage();
    await page.clock.install();
    const failing = new Set(["scene", "pictures"]);
    for (const name of failing) {
      await page.route(new RegExp(`/${name}`), (route) => (failing.has(name) ? route.abort() : route.continue()));
    }
    await page.goto(tavern.url);
    await says(page, /Cannot load the map.*Trying again/);
    failing.delete("scene");
    await page.clock.fastForward(1000);
    // The rest of the map does not wait for the picture.
    await page.locator("#region", { hasText: "region" }).waitFor({ state: "attached" });
    await says(page, /Cannot load the map.*Trying again/);
    const picture = page.waitForResponse(/pictures/);
    failing.clear();
    await page.clock.fastForward(2000);
    await isReady(page);
    expect((await picture).ok()).toBe(true);
  });

  test("what a rate refuses is not lost: chat lines are sent later, in order, and a form comes back", async () => {
    const page = await openViewer(browser, tavern.url, SMALL);
    await page.evaluate(() => {
      for (const text of ["one", "two", "three"]) window.marchland.me.actions.say!({ text });
      window.marchland.me.actions.order!({ text: "ale" });
    });
    await page.locator("#unsent", { hasText: "three" }).waitFor();
    await page.keyboard.press("1");
    await page.keyboard.type("stew");
    await page.keyboard.press("Enter");
    await page.locator("#form", { hasText: "Too fast" }).waitFor();
    expect(await page.getByLabel("Text").inputValue()).toBe("stew");
    await expect.poll(stateOf(page, "said"), PATIENCE).toEqual(["one", "two", "three"]);
  });

  test("a guest chooses a name, hears if the game ignores it, and keeps it. The health bar is not full", async () => {
    const page = await openViewer(browser, tavern.url, SMALL);
    await page.getByRole("button", { name: "Change name" }).click();
    await page.keyboard.type("Ada");
    await page.keyboard.press("Enter");
    await expect.poll(stateOf(page, "name"), PATIENCE).toBe("Ada");
    await page.clock.install();
    await page.goto(`${tavern.url}?name=Admin`);
    await isReady(page);
    await page.clock.fastForward(2000);
    await page.locator("#toasts", { hasText: "has not taken the name “Admin”, so you are “Ada”" }).waitFor();
    expect(await page.locator("#health").evaluate(({ style }) => style.getPropertyValue("--part"))).toBe("68%");
  });

  test("on a bare map, a door is marked, says how to use it, and is never a trap", async () => {
    const page = await openViewer(browser, hall.url, SMALL);
    const use = page.getByRole("button", { name: "Use" });
    const back = page.getByRole("button", { name: "Return to start" });
    await page.locator("#hint", { hasText: "step off it and back on, or press Use" }).waitFor();
    expect(
      await page.locator("#labels > :is(.door, .zone)").evaluateAll((all) => all.map((each) => each.className)),
    ).toEqual(["door"]);
    expect(await back.isVisible()).toBe(false);
    await use.click();
    await back.waitFor();
    expect([await page.textContent("#space"), await use.isVisible()]).toEqual(["pit", false]);
    await back.click();
    await page.locator("#hint").waitFor();
    await page.keyboard.down("d");
    await Promise.all([page.locator("#hint").waitFor({ state: "hidden" }), use.waitFor({ state: "hidden" })]);
    expect(await page.textContent("#space")).toBe("hall");
  });

  test("a driver who gets off with a passenger aboard can take the wheel again", async () => {
    const page = await openViewer(browser, plain.url, TINY);
    const passenger = await connect(plain.url);
    onTestFinished(() => passenger.close());
    const buggy = (): unknown => [...passenger.entities.values()].find(({ type }) => type === "buggy")?.state;
    const until = (riders: number, hasDriver: boolean) => expect.poll(buggy, PATIENCE).toEqual({ riders, hasDriver });
    await page.keyboard.press("e");
    await until(1, true);
    passenger.me.actions.drive!();
    await until(2, true);
    await page.keyboard.press("e");
    await until(1, false);
    await page.keyboard.press("e");
    await until(2, true);
    const { x } = passenger.me.latest;
    await page.keyboard.down("d");
    await expect.poll(() => Math.abs(passenger.me.latest.x - x), PATIENCE).toBeGreaterThan(5);
  });

  test("on a phone, a pinch zooms and does not walk, no panels overlap, and buttons fit a finger", async () => {
    const phone = { hasTouch: true, isMobile: true, viewport: { width: 320, height: 568 } };
    const page = await openViewer(browser, tavern.url, phone);
    const labelHeight = (): Promise<number> =>
      page.locator("#labels > .me").evaluate((label) => innerHeight / 2 - label.getBoundingClientRect().bottom);
    const position = (): Promise<number[]> => page.evaluate(() => [window.marchland.me.x, window.marchland.me.y]);
    const [heightBefore, positionBefore] = [await labelHeight(), await position()];
    const touch = await page.context().newCDPSession(page);
    const fingers = (spread: number) => [-1, 1].map((side, id) => ({ id, x: 160 + side * spread, y: 300 }));
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(30) });
    await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(90) });
    await expect.poll(labelHeight, PATIENCE).toBeGreaterThan(2 * heightBefore);
    expect(await position()).toEqual(positionBefore);
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

    for (const viewport of [phone.viewport, { width: 568, height: 320 }]) {
      await page.setViewportSize(viewport);
      await page.evaluate(() => window.marchland.me.actions.wave!());
      await page.locator("#toasts > p").last().waitFor();
      const faults = await page.locator("#hud :is(.panel, button):visible").evaluateAll((panels) =>
        panels.flatMap((panel) => {
          const [a, name] = [panel.getBoundingClientRect(), panel.id || panel.textContent];
          const covers = panels.some((other) => {
            const b = other.getBoundingClientRect();
            const meets = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            return meets && !panel.contains(other) && !other.contains(panel);
          });
          const isSmall = panel.tagName === "BUTTON" && Math.min(a.width, a.height) < 44;
          return covers || isSmall || a.right > innerWidth || a.bottom > innerHeight ? [name] : [];
        }),
      );
      expect(faults).toEqual([]);
    }
  });

  test("without WebGL, it says what to do", async () => {
    const page = await blankPage();
    await page.addInitScript(() => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }));
    await page.goto(tavern.url);
    await says(page, /needs WebGL 2.*hardware acceleration/);
  });
});
