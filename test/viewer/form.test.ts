import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer } from "../support/browser.ts";
import { startServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

test.skipIf(!available.chromium)("the action form asks for a union's variant and an optional value", async () => {
  const server = await startServer(["test/support/form-world.ts"]);
  onTestFinished(async () => void (await server.stop()));
  const browser = await launchBrowser(available.chromium!);
  onTestFinished(() => browser.close());
  const page = await openViewer(browser, `${server.url}/viewer?name=Ann`, { viewport: { width: 400, height: 400 } });
  const sent = async (expected: object): Promise<void> => {
    await page.getByRole("button", { name: "Send" }).click();
    await expect.poll(() => page.evaluate(() => window.marchland.me.state), { timeout: 30_000 }).toEqual(expected);
  };

  await page.locator("#hotbar > button").click();
  await page.getByLabel("Gift").selectOption("coins");
  await page.getByLabel("Amount").fill("7");
  await page.getByLabel("Note").check();
  await page.getByLabel("Value").fill("for you");
  await sent({ gift: { kind: "coins", amount: 7 }, note: "for you" });
  await page.locator("#hotbar > button").click();
  await sent({ gift: { kind: "hug" }, note: null });
});
