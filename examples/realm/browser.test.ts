import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { connect } from "marchland/client";
import { Webhook } from "standardwebhooks";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../test/support/browser.ts";
import { runCli, startServer } from "../../test/support/cli.ts";
import { scratchFolder } from "../../test/support/scratch.ts";
import { available } from "../../test/support/services.ts";
import type { Realm } from "./client/realm.ts";
import { game } from "./game.ts";

declare const realm: Realm;

const WEBHOOK_SECRET = `whsec_${Buffer.alloc(32, "key").toString("base64")}`;
const PATIENCE = { timeout: 30_000 };
const [MARKED_UP_NAME, MARKED_UP_LINE] = ["<img src=x id=evil>", "<b id=evil>Hello</b>"];

test.skipIf(!available.chromium)("a hero plays through a worker's death and a reload that adds an item", async () => {
  const folder = scratchFolder();
  const edit = (file: string, from: RegExp, to: string): void =>
    writeFileSync(join(folder, file), readFileSync(join(folder, file), "utf8").replace(from, to));
  cpSync("examples/realm", folder, { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  // The realm refuses such names, but the page must not rely on that.
  edit("tables.ts", /NAME_PATTERN = .*/, "NAME_PATTERN = /./;");
  await build({ configFile: "examples/realm/vite.config.ts", build: { outDir: join(folder, "dist"), minify: false } });
  const server = await startServer(
    [join(folder, "world.ts"), "--workers", "2", "--admin-token", "a-token-for-the-test"],
    { env: { WEBHOOK_SECRET } },
  );
  onTestFinished(async () => void (await server.stop()));
  const browser = await launchBrowser(available.chromium!, { webGl: false });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1000, height: 640 } });
  const errors: string[] = [];
  page.on("pageerror", ({ message }) => errors.push(message));

  const sees = (selector: string, hasText: string) => page.locator(selector, { hasText }).first().waitFor();
  const press = (name: string | RegExp, within = "body") =>
    page.locator(within).getByRole("button", { name, exact: true }).last().click();
  const bag = () => page.evaluate(() => realm.me.state.bag.map(({ name }) => name));
  async function type(label: string, text: string): Promise<void> {
    await page.getByLabel(label, { exact: true }).clear();
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  }
  /** The keys are pressed from within the page, so that a slow test does not walk too far. */
  const walkTo = (x: number, y: number) =>
    page.waitForFunction(
      ([x, y]) => {
        const keys = { KeyD: x - realm.me.x, KeyA: realm.me.x - x, KeyS: y - realm.me.y, KeyW: realm.me.y - y };
        const states = Object.entries(keys).map(
          ([code, gap]) => new KeyboardEvent(gap > 0.8 ? "keydown" : "keyup", { code }),
        );
        for (const event of states) dispatchEvent(event);
        return states.every(({ type }) => type === "keyup");
      },
      [x, y] as const,
    );

  const rival = await connect(game, server.url, { character: MARKED_UP_NAME });
  onTestFinished(() => rival.close());
  (await connect(game, server.url, { character: "Taken" })).close();
  await page.goto(server.url);
  await page.locator(".job", { hasText: "Ranger" }).click();
  await type("Name", "taken");
  await page.locator("[role=alert]:not(:empty)").waitFor();
  await type("Name", "Ada");
  await sees("#labels .me", "Ada");
  const ada = await page.evaluate(() => realm.me.id);
  expect(await page.evaluate(() => realm.me.state.job)).toBe("ranger");

  // The minimap is a copy of the painted scene, which has water in its south.
  const pond = () =>
    page.evaluate(() => [
      ...document.querySelector<HTMLCanvasElement>("#minimap canvas")!.getContext("2d")!.getImageData(160, 344, 1, 1)
        .data,
    ]);
  await expect.poll(async () => (await pond())[2]! - (await pond())[0]!, PATIENCE).toBeGreaterThan(60);

  const { markers } = await rival.scene();
  expect(markers.map(({ name }) => name)).toEqual(["shopkeeper", "dungeonKeeper", "lever", "boss"]);

  rival.me.actions.say({ channel: "near", text: MARKED_UP_LINE });
  await sees("#chat p", `${MARKED_UP_NAME}: ${MARKED_UP_LINE}`);
  await sees("#labels .tag", MARKED_UP_NAME);
  await type("Chat", "Well met");
  await sees("#labels .bubble", "Well met");
  await rival.me.requests.foundGuild({ name: "Owls" });
  await expect.poll(() => rival.me.state.guild, PATIENCE).not.toBeNull();
  rival.me.actions.say({ channel: "guild", text: MARKED_UP_LINE });
  for (const kind of ["party", "guild", "trade"] as const) {
    await rival.me.requests.invite({ kind, to: ada });
    await page.locator("#invitations .card", { hasText: kind }).getByText("Accept").click();
  }
  await sees("#party", MARKED_UP_NAME);
  await sees(".side", MARKED_UP_NAME);
  await page.keyboard.press("b");
  expect(await page.locator(".panel h2").allTextContents()).toEqual(["Trade"]);
  await press("Potion", ".panel");
  await press("Offer");
  await sees(".side", "Potion");
  await rival.me.requests.offer({ gold: 5, item: "" });
  await sees(".side + .side .coins", "5");
  await press("Agree to this trade");
  await rival.me.requests.confirm({
    version: await page.evaluate(() => realm.watched.get(realm.me.state.trade)!.state.version),
  });
  await sees("#vitals .coins", "35");
  await page.locator(".panel").waitFor({ state: "detached" });
  await page.keyboard.press("g");
  await sees(".history", `${MARKED_UP_NAME}: ${MARKED_UP_LINE}`);
  await type("Gold", "3");
  await sees("#vitals .coins", "32");
  expect(await page.locator("#evil").count()).toBe(0);

  // Both workers die, so the one that runs the hero is among them.
  const workers = () => server.logs().flatMap(({ msg, child }) => (msg === "worker started" ? [Number(child)] : []));
  for (const pid of workers()) process.kill(pid, "SIGKILL");
  await type("Gold", "2");
  await expect.poll(() => workers().length, PATIENCE).toBe(4);
  await expect.poll(() => rival.watched.get(rival.me.state.guild)?.state.gold, PATIENCE).toBe(5);
  await sees("#vitals .coins", "30");
  expect(await bag()).toEqual(["Potion"]);

  const comet = 'comet: { name: "<i>Comet</i>", slot: "weapon", icon: "gem", power: 50, price: 7, sold: true },';
  edit("items.ts", /^ {2}potion: /m, `${comet}\n$&`);
  edit("game.ts", /level: t.u8\(1\),/, "$& fame: t.u8(),");
  const reload = await runCli(["reload", server.url, "--admin-token", "a-token-for-the-test"]);
  expect(reload).toMatchObject({ status: 0 });
  await sees("#connection", "A new version is out");
  await press("Later");
  await walkTo(43, 62.5);
  await press(/Shop/);
  await page.locator(".item", { hasText: "<i>Comet</i>" }).getByRole("button").click();
  await sees("#vitals .coins", "23");
  const [body, now] = [JSON.stringify({ order: "17", hero: ada, gold: 500 }), new Date()];
  const headers = {
    "webhook-id": "1",
    "webhook-timestamp": `${Math.floor(now.getTime() / 1000)}`,
    "webhook-signature": new Webhook(WEBHOOK_SECRET).sign("1", now, body),
  };
  expect(await (await fetch(`${server.url}/webhook`, { method: "POST", headers, body })).json()).toEqual({
    paid: true,
  });
  await sees("#vitals .coins", "523");
  await page.keyboard.press("b");
  await press("<i>Comet</i>");
  await press("Wear");
  await page.locator(".worn").waitFor();

  await page.keyboard.press("l");
  const finger = await page.context().newCDPSession(page);
  await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 300, y: 400 }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 200, y: 400 }] });
  await page.waitForFunction(() => realm.me.latest.x < 39);
  await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await walkTo(24, 63);
  await page.keyboard.down("1");
  await page.waitForFunction(() => realm.me.state.progress > 0);
  await page.keyboard.up("1");
  await sees(".panel .hero.me", "Ada");
  expect(await server.metric("handler_errors_total")).toBe(0);
  await server.stop();
  await sees("#connection", "Reconnecting");
  expect(errors).toEqual([]);
});
