import { connect } from "marchland/client";
import { serve } from "marchland/server";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer } from "../../test/support/browser.ts";
import { startServer } from "../../test/support/cli.ts";
import { scratchFolder } from "../../test/support/scratch.ts";
import { available } from "../../test/support/services.ts";
import { game } from "./game.ts";
import { hero } from "./hero.ts";
import { loot } from "./loot.ts";
import { DEN_GATE } from "./places.ts";
import { setup } from "./setup.ts";
import { wolf } from "./wolf.ts";

const PATIENCE = { timeout: 30_000 };
const SMALL = { viewport: { width: 400, height: 400 }, reducedMotion: "reduce" } as const;

let browser: Browser;
beforeAll(async () => {
  if (available.chromium) browser = await launchBrowser(available.chromium);
});
afterAll(() => browser?.close());

test.skipIf(!available.chromium)("a hero trades, shoots a wolf and takes its gold, on two workers", async () => {
  const server = await startServer(["examples/frontier/world.ts", "--workers", "2"]);
  onTestFinished(async () => void (await server.stop()));
  const bob = await connect(game, server.url, { name: "<b>Bob</b>" });
  onTestFinished(() => bob.close());
  bob.onEvent("told", ({ text }) => text.startsWith("Ann offers") && bob.me.actions.buy());
  const page = await openViewer(browser, `${server.url}/?name=Ann`, SMALL);
  await page.locator("#labels .player.living").waitFor();
  const captions = ["1Shoot", "2Drink", "3Sell…", "4Buy", "5Forge", "6Party…"];
  expect(await page.locator("#hotbar button").allTextContents()).toEqual(captions);

  await page.keyboard.press("3");
  expect(await page.textContent("#form option")).toMatch(/^<b>Bob<\/b> \([12] m\)$/);
  for (const key of ["Tab", "ArrowDown", "Tab", "3", "0", "0", "Tab", "7", "Enter"]) await page.keyboard.press(key);
  expect(await page.textContent("#form [role=alert]")).toMatch(/count.*255/);
  await page.getByLabel("Count").fill("1");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.textContent("#contents"), PATIENCE).toBe("gold × 27\npotion");
  await expect.poll(() => bob.me.state.bag, PATIENCE).toEqual({ gold: 13, pelt: 0, potion: 3 });

  // A dearer offer leaves the first as it is, and a cheaper one replaces it.
  const to = (await page.evaluate(() => window.marchland.me.id)) as typeof bob.me.id;
  const refusals: string[] = [];
  bob.onEvent("told", ({ text }) => text.includes("still stands") && refusals.push(text));
  for (const price of [9, 7, 25]) {
    bob.me.actions.sell({ to, item: "potion", count: 1, price });
    if (price < 25)
      await page.locator("#stats dd", { hasText: `1 × potion for ${price} gold, from <b>Bob</b>` }).waitFor();
  }
  await expect.poll(() => refusals, PATIENCE).toEqual([expect.stringContaining("for 7 gold")]);
  await page.keyboard.press("4");
  await expect.poll(() => page.textContent("#contents"), PATIENCE).toBe("gold × 20\npotion × 2");
  await page.evaluate(() => window.marchland.me.actions.party!({ name: "Owls" }));
  await expect
    .poll(() => page.locator("#stats > *").allTextContents(), PATIENCE)
    .toEqual(["Bow", "level 1", "Party", "owls"]);

  await page.keyboard.down("w");
  await page.waitForFunction(() => window.marchland.me.latest.y > 11);
  await page.keyboard.up("w");
  const headings: number[] = [];
  bob.each("arrow", ({ heading }) => headings.push(heading));
  // The camera looks north, so the sky at the right of the page is to the north-east.
  await page.mouse.click(390, 150);
  await expect.poll(() => headings.length, PATIENCE).toBe(1);
  expect(headings[0]).toBeGreaterThan(0.8);
  expect(headings[0]).toBeLessThan(1.4);

  // The keys are pressed from within the page, since a wolf does not wait for a slow test.
  await page.evaluate(() => {
    const { marchland } = window;
    const key = (code: string, down = true) => dispatchEvent(new KeyboardEvent(down ? "keydown" : "keyup", { code }));
    marchland.onFrame(() => {
      const { x, y } = marchland.me.latest;
      const within = (type: string, metres: number) =>
        [...marchland.entities.values()].some(
          (it) => it.type === type && Math.hypot(it.latest.x - x, it.latest.y - y) < metres,
        );
      key("KeyW", !within("wolf", 10) && !within("loot", 5));
      if (within("wolf", 2)) key("Space");
      if (within("loot", 3)) key("KeyE");
    });
  });
  const gold = async () => Number(/gold × (\d+)/.exec((await page.textContent("#contents"))!)![1]);
  await expect.poll(gold, PATIENCE).toBeGreaterThan(20);
  expect(await server.metric("handler_errors_total")).toBe(0);
});

test.skipIf(!available.chromium)(
  "the gold of a hero who falls in the den lies outside it, as the hero is told",
  async () => {
    const doomed = setup.world({
      entities: [hero, wolf, loot],
      join: (_, enter) =>
        enter("hero", { at: "den#mouth", state: { health: 1, bag: { gold: 20, pelt: 0, potion: 0 } } }),
      populate: { den: (den) => den.spawn("wolf", { at: { x: 24, y: 38 } }) },
    });
    const server = await serve(doomed, { port: 0, data: scratchFolder(), logLevel: "silent" });
    onTestFinished(() => server.close());
    const page = await openViewer(browser, server.url, SMALL);
    await page.keyboard.down("d");
    await page.locator("#toasts", { hasText: "10 of your gold lies outside the gate of the den" }).waitFor();
    await page.keyboard.up("d");
    await page.locator("#space", { hasText: "frontier" }).waitFor();
    const lying = () =>
      page.evaluate(
        ({ x, y }) =>
          [...window.marchland.entities.values()]
            .filter((it) => it.type === "loot" && Math.hypot(it.x - x, it.y - y) < 5)
            .map(({ state }) => `${state.count} ${state.name}`),
        DEN_GATE,
      );
    await expect.poll(lying, PATIENCE).toEqual(["10 gold"]);
  },
);
