import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { startServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available } from "../support/services.ts";

const PATIENT = { timeout: 30_000 };

test.skipIf(!available.chromium)(
  "the viewer redraws a changed map, and offers a reload only if it needs one",
  async () => {
    const data = scratchFolder();
    const start = (version: number, port = "0") =>
      startServer(["test/support/changing-world.ts", "--data", data], {
        env: { WORLD_VERSION: `${version}`, PORT: port },
      });
    let server = await start(1);
    onTestFinished(async () => void (await server.stop()));
    const restart = async (version: number): Promise<void> => {
      await server.stop();
      server = await start(version, new URL(server.url).port);
    };
    const browser = await launchBrowser(available.chromium!);
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 400, height: 400 } });
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(server.url);
    await page.locator("#status").waitFor({ state: "hidden" });

    /** Which side of the player is less green than the lawn. */
    const sideOfWall = async (): Promise<string> =>
      page.evaluate(
        async (png) => {
          const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
          const context = new OffscreenCanvas(400, 400).getContext("2d")!;
          context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
          const [left, right] = [0, 220].map((x) =>
            context
              .getImageData(x, 195, 180, 1)
              .data.reduce((sum, value, at) => sum + value * [-1, 2, -1, 0][at % 4]!, 0),
          );
          return Math.abs(left! - right!) < 1000 ? "neither" : left! < right! ? "left" : "right";
        },
        (await page.screenshot()).toString("base64"),
      );
    await expect.poll(sideOfWall, PATIENT).toBe("left");

    await restart(2);
    await page.locator("#hotbar > button", { hasText: "Wave" }).waitFor();
    await expect.poll(sideOfWall, PATIENT).toBe("right");
    const reload = page.getByRole("button", { name: "Reload" });
    expect(await reload.count()).toBe(0);

    await restart(3);
    await expect.poll(() => page.locator("#status").textContent(), PATIENT).toContain("hero.actions.wave is missing");
    await reload.click();
    await expect.poll(() => page.evaluate(() => window.marchland?.status).catch(() => null), PATIENT).toBe("connected");
    expect(errors).toEqual([]);
  },
);
