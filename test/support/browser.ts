import { type Browser, chromium } from "playwright-core";

/** Headless, with WebGL in software, and without the traffic that a browser makes of its own accord. */
export function launchBrowser(executablePath: string, { webGl = true } = {}): Promise<Browser> {
  return chromium.launch({
    executablePath,
    args: [
      // A page that needs none is far cheaper without.
      ...(webGl
        ? ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        : ["--disable-gpu", "--disable-software-rasterizer"]),
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-first-run",
      "--allow-loopback-in-peer-connection",
    ],
  });
}
