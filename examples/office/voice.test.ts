import type { Client } from "marchland/client";
import type { Voice } from "marchland/voice";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../test/support/browser.ts";
import { openOffice, startApp } from "../../test/support/office.ts";
import { scratchFolder } from "../../test/support/scratch.ts";
import { available } from "../../test/support/services.ts";
import type { game } from "./game.ts";

declare const office: Client<typeof game>;
declare const voice: Voice;

const PEER = ".tile:not(.own)";

const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();

/** Until the peer's tile shows a new frame of video. */
async function watch(page: Page): Promise<void> {
  const video = page.locator(`${PEER}.camera video`);
  const frames = (): Promise<number> =>
    video.evaluate((it: HTMLVideoElement) => (it.paused ? 0 : it.getVideoPlaybackQuality().totalVideoFrames));
  await expect.poll(frames, { timeout: 30_000 }).toBeGreaterThan(await frames());
}

test.skipIf(!available.chromium)(
  "two people walk up to each other and talk, until one enters the library",
  async () => {
    const args = ["--use-fake-device-for-media-stream=device-count=3", "--deny-permission-prompts"];
    const [url, browser] = await Promise.all([
      startApp({ MARCHLAND_DATA: scratchFolder() }),
      launchBrowser(available.chromium!, { webGl: false, args }),
    ]);
    onTestFinished(() => browser.close());
    const errors: string[] = [];

    // Walls end each leg, so it does not matter how slowly a page draws. Ada waits beside the library's door.
    const ada = await openOffice(browser, url, "Ada", errors);
    await ada.keyboard.down("d");
    await ada.waitForFunction(() => office.me.latest.x > 19);
    // The start is free again, so Bea arrives on the same line.
    const bea = await openOffice(browser, url, "Bea", errors);
    await ada.waitForFunction(() => office.me.latest.x > 23.5);
    const both = (step: (page: Page) => Promise<unknown>): Promise<unknown> => Promise.all([ada, bea].map(step));

    await bea.context().grantPermissions(["microphone"]);
    await ada.context().grantPermissions(["microphone", "camera"]);
    await both(async (page) => {
      await press(page, "Join voice");
      expect(await page.evaluate(() => [voice.joined, voice.stream.active])).toEqual([false, false]);
      await press(page, "Join with microphone and camera");
      await page.waitForFunction(() => voice.group && voice.microphone);
    });
    await bea.locator("#problems", { hasText: "The camera is blocked" }).waitFor();
    await bea.context().grantPermissions(["microphone", "camera"]);
    await press(bea, "Turn the camera on");
    await bea.locator("#problems div").waitFor({ state: "detached" });
    expect(await ada.evaluate(() => voice.peers.size)).toBe(0);

    await bea.keyboard.down("d");
    await both(watch);
    await both((page) => page.locator(`#overheads ${PEER}.speaking`).waitFor());
    expect(await ada.locator("#call").textContent()).toBe("In a call with Bea");

    // The video comes back after the stream has had no tracks at all.
    await press(bea, "Mute");
    await press(bea, "Turn the camera off");
    await ada.locator(`${PEER}.muted:not(.camera)`).waitFor();
    await press(bea, "Devices");
    await bea.getByRole("combobox", { name: "Camera" }).selectOption({ label: "fake_device_2" });
    await press(bea, "Done");
    await press(bea, "Turn the camera on");
    await watch(ada);
    expect(await bea.evaluate(() => voice.stream.getVideoTracks()[0]!.label)).toBe("fake_device_2");

    await ada.keyboard.down("w");
    await ada.locator("#place", { hasText: "Library" }).waitFor();
    await both((page) => page.waitForFunction(() => voice.peers.size === 0));
    expect(await ada.evaluate(() => voice.group)).toBeNull();
    expect([await ada.locator(PEER).count(), await bea.locator(PEER).count(), errors]).toEqual([0, 0, []]);
  },
);
