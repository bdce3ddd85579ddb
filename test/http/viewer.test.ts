import { defineSetup, type ServeOptions, serve, type World } from "marchland/server";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SOON, TOKEN } from "../support/admin.ts";
import { launchBrowser, openViewer } from "../support/browser.ts";
import { game, keep, writeVault } from "../support/keep-world.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, startNginx } from "../support/services.ts";

/** What nginx's manual gives for WebSockets. The host that the server sees is its own address. */
const WEBSOCKETS =
  'proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";';
const SMALL = { viewport: { width: 480, height: 360 } };

async function open(
  options: ServeOptions = {},
  world: World = keep(true, writeVault(scratchFolder())),
): Promise<string> {
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent", udp: false, ...options });
  onTestFinished(running.close);
  return running.url;
}

async function behindNginx(url: string, directives: string): Promise<string> {
  const nginx = await startNginx({ "/": `proxy_pass ${url}; ${directives}` });
  onTestFinished(nginx.stop);
  return nginx.url;
}

describe.skipIf(!available.nginx)("behind nginx", () => {
  test.each(["", WEBSOCKETS, "proxy_http_version 1.1;"])(
    "/metrics needs the admin token, with %j",
    async (directives) => {
      const url = `${await behindNginx(await open({ adminToken: TOKEN }), directives)}/metrics`;
      expect((await fetch(url)).status).toBe(401);
      expect((await fetch(url, { headers: { authorization: `Bearer ${TOKEN}` } })).status).toBe(200);
    },
  );

  test.each(["", WEBSOCKETS])("/metrics is closed if there is no token, with %j", async (directives) => {
    expect((await fetch(`${await behindNginx(await open(), directives)}/metrics`)).status).toBe(403);
  });
});

describe.skipIf(!available.chromium)("in a browser, a world with auth", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser(available.chromium!);
  });
  afterAll(() => browser.close());

  test("shows its maps, plays its sounds, and leaves no token in the history", async () => {
    const page = await openViewer(browser, `${await open()}/?token=ada&name=x`, SMALL);
    const history = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory");
    expect(history.entries.map(({ url }) => url).join()).not.toContain("token");
    const loaded = (route: string): Promise<number> =>
      page.waitForResponse(new RegExp(route)).then((each) => each.status());
    const picture = loaded("pictures/0");
    await page.reload();
    expect([await picture, new URL(page.url()).search]).toEqual([200, "?name=x"]);
    await page.locator("#status").waitFor({ state: "hidden" });

    const go = (to: string): Promise<void> =>
      page.evaluate((to) => {
        window.marchland.me.actions.setKeys!({ keys: 1 });
        window.marchland.me.actions.go!({ to });
      }, to);
    await page.keyboard.press("Shift");
    await page.mouse.click(5, 200);
    expect((await Promise.all([loaded("pictures/0.space=vault"), go("vault")]))[0]).toBe(200);
    await expect
      .poll(() => page.locator("audio").evaluate((audio: HTMLAudioElement) => audio.duration), SOON)
      .toBe(0.1);
    expect((await Promise.all([loaded("grid.space=isles"), go("isles")]))[0]).toBe(200);
  });

  test("takes a refused token out of the address too", async () => {
    const refusing = defineSetup(game, { auth: () => null, spaces: { land: {} } });
    const page = await browser.newPage(SMALL);
    onTestFinished(() => page.close());
    await page.goto(`${await open({}, refusing.world({ join: (_, enter) => enter("hero") }))}/?token=ada`);
    await page.getByText("the login was refused").waitFor();
    expect(page.url()).not.toContain("token");
  });

  test("leads through a door that its policy does not name, to another world's private map", async () => {
    const next = await open({}, keep(false, writeVault(scratchFolder())));
    const doors = [
      { name: "out", to: next as `http://${string}`, shape: { kind: "circle", x: 3, y: 0, radius: 2 } },
    ] as const;
    const setup = defineSetup(game, { auth: () => ({ id: "ada" }), spaces: { land: { doors } } });
    const url = await open({}, setup.world({ join: (_, enter) => enter("hero") }));
    expect(await (await fetch(`${url}/policy`)).text()).not.toContain(next);
    const page = await openViewer(browser, url, SMALL);
    await page.keyboard.down("d");
    await page.waitForFunction(() => window.marchland.space.name === "town");
    await page.keyboard.up("d");
    const picture = page.waitForResponse(/pictures.0.space=vault/);
    await page.evaluate(() => {
      window.marchland.me.actions.setKeys!({ keys: 1 });
      window.marchland.me.actions.go!({ to: "vault" });
    });
    expect((await picture).status()).toBe(200);
  });

  test("shows the admin its art in the inspector", async () => {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const problems: string[] = [];
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    const picture = page.waitForResponse(/pictures/);
    await page.goto(`${await open({ adminToken: TOKEN })}/inspector#token=${TOKEN}`);
    await page.locator("#status.live").waitFor();
    expect([(await picture).status(), problems]).toEqual([200, []]);
  });

  test.skipIf(!available.nginx)("with origins lets its viewer in through nginx, and no other site's page", async () => {
    const url = await behindNginx(await open({ origins: ["https://game.example"] }), WEBSOCKETS);
    const page = await openViewer(browser, `${url}/?token=ada`, { ...SMALL, missing: "favicon.ico" });
    expect(await page.evaluate(() => window.marchland.status)).toBe("connected");
    // Another port is another origin, and the browser still sends the viewer's cookie.
    await page.goto(`${await open()}/healthz`);
    const code = await page.evaluate(
      (url) => new Promise((resolve) => new WebSocket(url).addEventListener("close", ({ code }) => resolve(code))),
      url.replace("http", "ws"),
    );
    expect(code).toBe(4002);
  });
});
