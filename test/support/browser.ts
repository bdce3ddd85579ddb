import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** Headless, with WebGL in software, and without the traffic that a browser makes of its own accord. */
export function launchBrowser(executablePath: string, { webGl = true, args = [] as string[] } = {}): Promise<Browser> {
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
      ...args,
    ],
  });
}

export interface ViewerOptions extends BrowserContextOptions {
  /** The name of a file that is meant to be missing, of which the browser makes a note. */
  readonly missing?: string;
}

/** Opens the viewer, and waits until it has joined. Any error on the page fails the test. */
export async function openViewer(browser: Browser, url: string, { missing, ...options }: ViewerOptions): Promise<Page> {
  const page = await browser.newPage(options);
  const errors: string[] = [];
  page.on("console", (message) => {
    if (message.type() === "error" && !(missing && message.location().url.endsWith(missing)))
      errors.push(message.text());
  });
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  await page.locator("#status").waitFor({ state: "hidden" });
  return page;
}

/** Makes all but `kept` transparent, to keep text out of the pixels. */
export function showOnly(page: Page, kept: string): Promise<void> {
  return page.evaluate((kept) => {
    for (const each of document.querySelectorAll<HTMLElement>(`body > :not(${kept})`)) each.style.opacity = "0";
  }, kept);
}
