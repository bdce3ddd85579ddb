import { connect } from "marchland/client";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer } from "../../test/support/browser.ts";
import { startServer } from "../../test/support/cli.ts";
import { available } from "../../test/support/services.ts";
import { game } from "./game.ts";

const PATIENCE = { timeout: 30_000 };

test.skipIf(!available.chromium)("a hero trades, shoots a wolf and takes its gold, on two workers", async () => {
  const server = await startServer(["examples/frontier/world.ts", "--workers", "2"]);
  onTestFinished(async () => void (await server.stop()));
  const browser = await launchBrowser(available.chromium!);
  onTestFinished(() => browser.close());
  const bob = await connect(game, server.url, { name: "<b>Bob</b>" });
  onTestFinished(() => bob.close());
  bob.onEvent("told", ({ text }) => text.startsWith("Ann offers") && bob.me.actions.buy());
  const page = await openViewer(browser, `${server.url}/?name=Ann`, {
    viewport: { width: 400, height: 400 },
    reducedMotion: "reduce",
  });
  await page.locator("#labels .player.living").waitFor();
  const captions = ["1Shoot", "2Drink", "3Sell…", "4Buy", "5Forge", "6Party…"];
  expect(await page.locator("#hotbar button").allTextContents()).toEqual(captions);

  await page.keyboard.press("3");
  expect(await page.textContent("#form option")).toBe("<b>Bob</b> (0 m)");
  for (const key of ["Tab", "ArrowDown", "Tab", "3", "0", "0", "Tab", "7", "Enter"]) await page.keyboard.press(key);
  expect(await page.textContent("#form [role=alert]")).toMatch(/count.*255/);
  await page.getByLabel("Count").fill("1");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.textContent("#contents"), PATIENCE).toBe("gold × 27\npotion");
  await expect.poll(() => bob.me.state.bag, PATIENCE).toEqual({ gold: 13, pelt: 0, potion: 3 });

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
  await expect.poll(gold, PATIENCE).toBeGreaterThan(27);
  expect(await server.metric("handler_errors_total")).toBe(0);
});
