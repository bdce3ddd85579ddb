import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Browser, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** Runs what `npm run office` does, and gives its URL. */
export async function startApp(env: Record<string, string>): Promise<string> {
  const app = spawn("node_modules/.bin/jiti", ["examples/office/server.ts"], {
    env: { ...process.env, PORT: "0", ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(app, "exit");
  onTestFinished(async () => {
    app.kill("SIGINT");
    expect(await ended).toEqual([0, null]);
  });
  return /http\S+/.exec(String(await Promise.race([once(app.stdout, "data"), ended])))![0];
}

/** Signs in, and waits until the map is drawn. The page's errors are added to `errors`. */
export async function openOffice(browser: Browser, url: string, name: string, errors: string[]): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 720, height: 540 } });
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  await page.evaluate(() => {
    // This keeps the canvas off the emulated GPU, which is far slower than none.
    document.querySelector("canvas")!.getContext("2d", { willReadFrequently: true });
    // Media stays on the loopback interface.
    const add: (candidate: RTCIceCandidateInit) => Promise<void> = RTCPeerConnection.prototype.addIceCandidate;
    RTCPeerConnection.prototype.addIceCandidate = async function (
      this: RTCPeerConnection,
      it?: RTCIceCandidateInit | null,
    ) {
      if (it?.candidate?.includes(" 127.0.0.1 ")) await add.call(this, it);
    };
  });
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
  await page.waitForFunction(
    () => document.querySelector("canvas")!.getContext("2d")!.getImageData(0, 0, 1, 1).data[3],
  );
  return page;
}
