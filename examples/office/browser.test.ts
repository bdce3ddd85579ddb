import { type Client, connect } from "marchland/client";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import type { LiveClient } from "../../src/client/client.ts";
import { launchBrowser } from "../../test/support/browser.ts";
import { startServer } from "../../test/support/cli.ts";
import { openOffice, startApp } from "../../test/support/office.ts";
import { scratchFolder } from "../../test/support/scratch.ts";
import { available } from "../../test/support/services.ts";
import { game } from "./game.ts";

declare const office: Client<typeof game>;

test("the app embeds the world, which takes the app's tokens alone and names its TURN server", async () => {
  const urls = ["turn:127.0.0.1:3478", "turns:127.0.0.1:5349"];
  const url = await startApp({ MARCHLAND_DATA: scratchFolder(), TURN_URLS: urls.join(", "), TURN_SECRET: "a secret" });
  const ask = (team: string) =>
    fetch(`${url}token`, { method: "POST", body: new URLSearchParams({ name: "Ada", team }) });
  const wrong = await ask("Pirates");
  expect([wrong.status, await wrong.text()]).toEqual([400, expect.stringContaining("team")]);
  await expect(connect(game, `${url}world`, { token: "Design/Ada" })).rejects.toMatchObject({ code: "refused" });
  const ada = await connect(game, `${url}world`, { token: async () => (await ask("Sales")).text() });
  expect(ada.me.state).toMatchObject({ name: "Ada", team: "Sales" });
  const live = ada as never as LiveClient;
  const ice = new Promise((resolve) => live.controls.add(({ ice }) => ice !== undefined && resolve(ice)));
  live.ask({ voice: [] });
  expect(await ice).toMatchObject({ iceServers: [{ urls }], iceTransportPolicy: "relay" });
  ada.close();
});

test.skipIf(!available.chromium)("two pages talk, hold a meeting and sign in again, on two workers", async () => {
  const world = await startServer(["examples/office/world.ts", "--workers", "2", "--unit", "8"]);
  onTestFinished(async () => void (await world.stop()));
  const [url, browser] = await Promise.all([startApp({ WORLD_URL: world.url }), launchBrowser(available.chromium!)]);
  onTestFinished(() => browser.close());
  const errors: string[] = [];
  const logIn = (name: string): Promise<Page> => openOffice(browser, url, name, errors);
  async function say(page: Page, text: string): Promise<void> {
    await page.keyboard.press("Enter");
    await page.keyboard.insertText(text);
    await page.keyboard.press("Enter");
    await page.locator("#log li", { hasText: text }).waitFor();
  }
  // Walls end each leg, so it does not matter how slowly a page draws.
  async function walkToGlass(page: Page): Promise<void> {
    await page.keyboard.down("a");
    await page.waitForFunction(() => office.me.latest.x < 10.5);
  }
  async function slideIntoAspen(page: Page): Promise<void> {
    await page.keyboard.down("w");
    await page.locator("#place", { hasText: "Aspen" }).waitFor();
    for (const key of "wa") await page.keyboard.up(key);
  }
  const [ada, bea] = await Promise.all([logIn("Ada"), logIn("<i>Bea</i>")]);

  await say(bea, "<b>hello</b>");
  await ada.locator("#log li", { hasText: "<i>Bea</i> <b>hello</b>" }).waitFor();

  // On a phone, upright, sideways, and upright with its keyboard open.
  for (const [width, height] of [
    [360, 640],
    [568, 320],
    [844, 340],
    [360, 340],
    [720, 540],
  ] as const) {
    await ada.setViewportSize({ width, height });
    const [log, chat] = await Promise.all(["#log", "#chat"].map((it) => ada.locator(it).boundingBox()));
    expect(log!.height).toBeGreaterThan(70);
    expect(chat!.y + chat!.height).toBeLessThanOrEqual(height);
  }

  await Promise.all([ada, bea].map(walkToGlass));
  await slideIntoAspen(ada);
  await bea.locator("#rooms li", { hasText: "Aspen 1 / 4" }).waitFor();
  await say(ada, "a secret");
  await slideIntoAspen(bea);
  await ada.locator("#rooms li", { hasText: "Aspen 2 / 4" }).waitFor();
  await say(ada, "welcome");
  await bea.locator("#log li", { hasText: "welcome" }).waitFor();
  expect(await bea.locator("#log li:not(.note)").allTextContents()).toEqual(["<i>Bea</i> <b>hello</b>", "Ada welcome"]);

  // A line that comes too soon is not lost, and nor is it when Ada signs in elsewhere.
  await ada.evaluate(() => {
    for (const text of "12345") office.me.requests.say({ text }).catch(() => {});
    const form = document.querySelector<HTMLFormElement>("#chat")!;
    form.querySelector("input")!.value = "one more thing";
    form.requestSubmit();
  });
  await ada.locator("#log .note", { hasText: "Not so fast" }).waitFor();
  const body = new URLSearchParams({ name: "Ada", team: "Design" });
  const token = await (await fetch(`${url}token`, { method: "POST", body })).text();
  const elsewhere = await connect(game, world.url, { token });
  onTestFinished(() => elsewhere.close());
  await ada.locator("#failure", { hasText: "You were signed out" }).waitFor();
  await ada.getByRole("button", { name: "Come in" }).click();
  await ada.locator("#place", { hasText: "Aspen" }).waitFor();
  expect(await ada.getByLabel("Say").inputValue()).toBe("one more thing");
  await ada.keyboard.down("d");
  await ada.waitForFunction(() => office.me.vx > 0);

  // The next person at this page does not see that talk, and sends each line once.
  await bea.getByRole("button", { name: "Sign out" }).click();
  await bea.getByLabel("Name").fill("Cy");
  await bea.keyboard.press("Enter");
  await bea.locator("#place", { hasText: "Open floor" }).waitFor();
  await say(bea, "anybody?");
  expect(await bea.locator("#log li").allTextContents()).toEqual(["Cy anybody?"]);
  expect(errors).toEqual([]);
});
