import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { readMaps } from "../../src/formats/index.ts";
import type { EditableSpace } from "../../src/protocol/wire/inspector.ts";
import { adminOf, SOON, TOKEN } from "../support/admin.ts";
import { launchBrowser } from "../support/browser.ts";
import { startServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available } from "../support/services.ts";

const chromium = available.chromium;
const MARKUP = "<img src=x><b>bold</b>";
/** The map is 96 m by 64 m, and its player stands at (48, 38). */
const WORLD = `
import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
const state = { name: t.string(32, "${MARKUP}"), purse: t.u32(77).server() };
const game = defineGame({ entities: { hero: entity({ player: true, state, movement: walk({ speed: 6 }) }) } });
const zones = [{ name: "${MARKUP}", shape: { kind: "circle", x: 9, y: 9, radius: 3 }, properties: { owner: "<i>Ann" } }];
export default defineSetup(game, { spaces: { home: { map: "town.tmj", zones }, void: {} } }).world({
  join: (_, enter) => enter("hero", { at: { x: 48, y: 38 } }),
});`;

describe.skipIf(!chromium)("the inspector under marchland dev", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser(chromium!, { webGl: false });
  });
  afterAll(() => browser.close());

  async function develop() {
    const folder = scratchFolder();
    for (const name of ["town.tmj", "tiles.tsj", "tiles.png"]) cpSync(`examples/town/${name}`, join(folder, name));
    writeFileSync(join(folder, "world.ts"), WORLD);
    const server = await startServer(["world.ts", "--admin-token", TOKEN], { cwd: folder, command: "dev" });
    onTestFinished(async () => void (await server.stop()));
    const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(`${server.url}/inspector#token=${TOKEN}`);
    await page.locator("#status.live").waitFor();
    const box = (await page.locator("#map").boundingBox())!;
    const scale = 0.96 * Math.min(box.width / 96, box.height / 64);
    const pixel = async (x: number, y: number) => {
      // A banner moves the map.
      const now = (await page.locator("#map").boundingBox())!;
      return [now.x + now.width / 2 + (x - 48) * scale, now.y + now.height / 2 + (y - 32) * scale] as const;
    };
    const click = async (x: number, y: number) => page.mouse.click(...(await pixel(x, y)));
    const drag = async (x: number, y: number, toX: number, toY: number) => {
      await page.mouse.move(...(await pixel(x, y)));
      await page.mouse.down();
      await page.mouse.move(...(await pixel(toX, toY)), { steps: 2 });
      await page.mouse.up();
    };
    return { folder, server, page, click, drag, saved: () => readMaps(join(folder, "town.tmj.yaml")).maps[0]! };
  }

  const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
  const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });
  const save = async (page: Page) => {
    await press(page, "Save");
    await page.getByText("Saved", { exact: true }).waitFor();
  };

  test("a fog zone that is drawn and saved reaches a player who stands there, with no reconnection", async () => {
    const { folder, server, page, click, drag, saved } = await develop();
    const client = await connect(server.url);
    onTestFinished(() => client.close());
    const statuses: string[] = [];
    client.onStatus((status) => statuses.push(status));
    expect(page.url()).not.toContain(TOKEN);

    await press(page, "Inspect");
    await page.getByText("1 entity in view").waitFor();
    await click(client.me.x, client.me.y);
    await expect.poll(() => page.locator("#details").innerText(), SOON).toMatch(/<b>bold<\/b>[\s\S]*purse\s+77/);
    await field(page, "Search places").fill("owner=ann");
    expect(await page.locator("#places li").allTextContents()).toEqual([`${MARKUP}owner=<i>Ann`]);
    expect(await page.locator("aside img, aside i, h3 b").count()).toBe(0);
    await field(page, "Search places").fill("");

    await press(page, "Edit");
    await press(page, "Zone");
    for (const [x, y] of [
      [40, 30],
      [56, 30],
      [56, 46],
      [40, 46],
      [40, 30],
    ])
      await click(x!, y!);
    await field(page, "Name").fill("mist");
    await field(page, "Add a feature").selectOption("Fog");
    await field(page, "Far").fill("12");
    expect(client.environment.fog ?? null).toBeNull();
    await save(page);
    await expect.poll(() => client.environment.fog?.far, SOON).toBe(12);
    expect(saved().zones.at(-1)).toMatchObject({ name: "mist", shape: { points: [40, 30, 56, 30, 56, 46, 40, 46] } });

    // The middle of the top edge becomes a corner, which is dragged down past the player.
    await drag(48, 30, 48, 44);
    await save(page);
    await expect.poll(() => client.environment.fog ?? null, SOON).toBeNull();
    expect([statuses, await server.metric("logins_total")]).toEqual([[], 1]);
    expect(readFileSync(join(folder, "town.tmj")).equals(readFileSync("examples/town/town.tmj"))).toBe(true);
  });

  test("every kind of place is edited, and the draft outlasts a refusal, a broken file and a restart", async () => {
    const { folder, server, page, click, drag, saved } = await develop();
    await press(page, "Marker");
    await drag(10, 20, 10, 26);
    await press(page, "Door");
    await drag(20, 20, 23, 22);
    await field(page, "To").fill("home#marker 1");
    await press(page, "Boundary");
    await drag(70, 10, 74, 10);
    await field(page, "Reaction").selectOption("damage");
    await press(page, "Circle");
    await click(80, 50);
    await field(page, "Add a template").selectOption("Message on entering");
    await field(page, "Value of enterMessage").fill("Mind the step");
    await press(page, "Add a blank");
    await field(page, "Value of property1").fill("3");
    await field(page, "Property").last().fill("level");
    for (const name of ["pond zone", "orchard zone"]) {
      await press(page, name);
      await press(page, "Delete");
    }
    await press(page, "Undo");

    await press(page, "market zone");
    await field(page, "Add a feature").selectOption("Fog");
    await field(page, "Near").fill("50");
    await press(page, "Save");
    await page.locator("#banners", { hasText: "far must be at least near" }).waitFor();
    await field(page, "Near").fill("5");

    writeFileSync(join(folder, "world.ts"), `${WORLD}\nbroken(`);
    await page.getByText("The last good world runs on").waitFor();
    writeFileSync(join(folder, "world.ts"), WORLD.replace("void:", "abyss:"));
    await page.locator("option", { hasText: "abyss" }).waitFor({ state: "attached" });
    await save(page);
    expect(await page.locator("#banners").innerText()).toBe("");

    const { zones, markers, doors, boundaries } = saved();
    expect(markers.at(-1)).toMatchObject({ name: "marker 1", x: 10, y: 20, heading: 1.571 });
    expect(doors.at(-1)).toMatchObject({ to: "home#marker 1", shape: { points: [20, 20, 23, 20, 23, 22, 20, 22] } });
    expect(boundaries).toMatchObject([{ center: [70, 10, 0], radius: 4, reaction: "damage", warnDistance: 3 }]);
    expect(zones.at(-1)!.properties).toMatchObject({
      onEnter: "enterMessage",
      enterMessage: "Mind the step",
      level: 3,
    });
    expect(zones.map(({ name }) => name).slice(0, 3)).toEqual(["market", "orchard", "fields"]);
    expect(zones[0]!.features.fog?.near).toBe(5);

    await field(page, "Space").selectOption("abyss");
    await page.getByText("is made in code").waitFor();
    const ask = adminOf(server.url);
    const { version } = await ask<EditableSpace>("sheet?space=home");
    await expect(ask("sheet?space=abyss", "POST", [])).rejects.toThrow("made in code");
    await expect(ask("sheet?space=home&version=old", "POST", [])).rejects.toThrow("has changed");
    await expect(ask(`sheet?space=home&version=${version}`, "POST", [null])).rejects.toThrow("no action");
    await expect(adminOf(server.url, "wrong")("sheet?space=home", "POST", [])).rejects.toThrow("not the admin token");
  });
});
