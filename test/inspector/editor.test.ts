import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { readMaps } from "../../src/formats/index.ts";
import { SOON, TOKEN } from "../support/admin.ts";
import { launchBrowser } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

const space = (name: string, markers: string, zone: string): string => `  ${name}:
    bounds: { minX: -40, minY: -40, maxX: 40, maxY: 40 }
    markers:
${markers.replace(/(\w+) ?/g, "      - { name: $1, x: 0, y: 0 }\n")}    zones:
      - { name: ${zone}, priority: 1, shape: { kind: circle, x: 0, y: 0, radius: 9 } }
`;
/** The world is broken at first: its spawner's zone is misspelt. */
const FILES = {
  "land.yaml": `marchland: 1\nspaces:\n${space("land", "start well camp", "medow")}${space("cave", "mouth", "pool")}`,
  "places.ts": 'export const HOME = "land#well";',
  "world.ts": `
import { defineGame, entity, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { HOME } from "./places.ts";
const hero = entity({ player: true, movement: walk({ speed: 6 }), actions: { home: {} } });
const spawners = [{ zone: "meadow", type: "coin", count: 1 }];
const setup = defineSetup(defineGame({ entities: { hero, coin: entity({}) } }), {
  spaces: { land: { map: "land.yaml", spawners } },
});
export default setup.world({
  entities: [setup.entity("hero", { actions: { home: (me) => me.travel(HOME) } })],
  join: (_, enter) => enter("hero", { at: ["land", "start"].join("#") }),
  populate: { land: (land) => void land.spawn("coin", { at: { x: land.marker("camp").x, y: 0 } }) },
});`,
};

describe.skipIf(!available.chromium)("the editor, on one world from test to test", () => {
  let folder: string;
  let server: TestServer;
  let browser: Browser;
  let page: Page;
  const errors: Error[] = [];

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "marchland-test-"));
    for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
    [server, browser] = await Promise.all([
      startServer(["world.ts", "--admin-token", TOKEN], { cwd: folder, command: "dev" }),
      launchBrowser(available.chromium!, { webGl: false }),
    ]);
  });
  afterAll(async () => {
    await Promise.all([server?.stop(), browser?.close()]);
    rmSync(folder, { recursive: true, force: true });
  });
  beforeEach(async () => {
    page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(`${server.url}/inspector#token=${TOKEN}`);
    await page.getByText("Saves to").waitFor();
  });
  afterEach(async () => {
    await page.close();
    expect(errors.splice(0)).toEqual([]);
  });

  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const field = (name: string) => page.getByLabel(name, { exact: true });
  const shows = (selector: string) =>
    expect.poll(async () => (await page.locator(selector).allInnerTexts()).join(), SOON);
  const text = () => readFileSync(join(folder, "land.yaml"), "utf8");
  const saved = (index = 0) => readMaps(join(folder, "land.yaml")).maps[index]!;
  const click = (x: number, y: number) => page.locator("#map").click({ position: { x, y } });
  const save = async () => {
    await button("Save").click();
    await shows("#actions small").toBe("Saved");
  };
  /** Tries to reload the page, and stays. */
  const expectPrompt = async () => {
    const [dialog] = await Promise.all([
      page.waitForEvent("dialog"),
      page.evaluate("setTimeout(() => location.reload())"),
    ]);
    expect(dialog.type()).toBe("beforeunload");
    await dialog.dismiss();
  };

  test("dev starts on a broken world, which runs once it is mended in the editor", async () => {
    await shows("#banners").toMatch(/cannot start.*no zone "meadow"/);
    expect((await fetch(server.url)).status).toBe(503);
    await button("medow zone").click();
    await field("Name").fill("meadow");
    await save();
    await shows("#banners").toBe("");
    (await connect(server.url)).close();
  });

  test("a save that would break the world is refused with the reason, and can be undone", async () => {
    const before = text();
    for (const [place, reason] of [
      ["meadow zone", /spawner 1 .* no zone "meadow"/],
      ["start marker", /nobody could join.* no marker "start"/],
      ["well marker", /places.ts:1 names "land#well"/],
      ["camp marker", /world.ts:13: populate/],
    ] as const) {
      await button(place).click();
      await (place === "meadow zone" ? button("Delete").click() : field("Name").fill("other"));
      await button("Save").click();
      await shows("#banners").toMatch(reason);
      await button("Undo").click();
      expect(await page.locator("#banners").innerText()).toBe("");
    }
    expect(text()).toBe(before);
  });

  test("leaving asks first if text is being typed, or a zone is half drawn", async () => {
    await button("meadow zone").click();
    await field("Name").press("x");
    await expectPrompt();
    await field("Name").press("Control+z");
    await button("Zone").click();
    await click(100, 100);
    await click(200, 100);
    await field("Space").selectOption("cave");
    await shows("#actions small").toBe("Unfinished zone in land");
    await expectPrompt();
  });

  test("Save writes every space, a door can lead to an unsaved marker, and Undo outlasts the save", async () => {
    await field("Space").selectOption("cave");
    await button("mouth marker").click();
    await field("Name").fill("gap");
    await field("Space").selectOption("land");
    await shows("#actions small").toBe("1 unsaved change in cave");
    await button("Door").click();
    await click(100, 100);
    expect(
      await page
        .locator("datalist option[value^='cave#']")
        .evaluateAll((all) => all.map((it) => it.getAttribute("value"))),
    ).toEqual(["cave#gap"]);
    await field("To").fill("cave#mouth");
    await shows(".field:has([aria-label=To]) .warning").toMatch(/no marker "mouth".*gap/);
    await field("To").fill("cave#gap");
    await shows(".warning").toBe("");
    await save();
    expect([saved().doors[0]?.to, saved(1).markers[0]?.name]).toEqual(["cave#gap", "gap"]);
    while (await button("Undo").isEnabled()) await button("Undo").click();
    await save();
    expect(saved().doors).toEqual([]);
  });

  test("Redo does not overwrite a change made by hand", async () => {
    await button("meadow zone").click();
    await field("Priority").fill("2");
    await button("Undo").click();
    writeFileSync(join(folder, "land.yaml"), text().replace("priority: 1", "priority: 7"));
    await expect.poll(() => field("Priority").inputValue(), SOON).toBe("7");
    await page.keyboard.press("Control+y");
    expect(await field("Priority").inputValue()).toBe("7");
  });

  test("a save whose reply is lost is not made twice", async () => {
    await button("Marker").click();
    await click(100, 100);
    await page.route(/api\/sheet\?.*version/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await save();
    await field("Name").fill("once");
    await save();
    expect(saved().markers.map(({ name }) => name)).toEqual(["start", "well", "camp", "once"]);
    expect(await page.locator("#banners").innerText()).toBe("");
  });

  test("a zone gets a sound and two messages, with warnings beside its fields and nobody reconnected", async () => {
    const client = await connect(server.url);
    onTestFinished(() => client.close());
    const statuses: string[] = [];
    client.onStatus((status) => statuses.push(status));
    await button("meadow zone").click();
    await page.setViewportSize({ width: 640, height: 700 });
    await field("Add a feature").selectOption("Sounds");
    await page.keyboard.press("End");
    await page.keyboard.press("Backspace");
    await shows(".field:has([aria-label=Url]) .warning").toBe('The sound "sound.og" is missing.');
    writeFileSync(join(folder, "hum.ogg"), "hum");
    await field("Url").fill("hum.ogg");
    for (const name of ["Message on entering", "Message on leaving", "Capacity"])
      await field("Add a template").selectOption(name);
    await field("Value of capacity").fill("ten");
    await shows(".property:has([aria-label='Value of capacity']) .warning").toMatch(/whole number, not "ten"/);
    await button("Remove capacity").click();
    await page.keyboard.press("Backspace");
    await button("Add a blank").click();
    await field("Value of property1").fill("1e999");
    const { x, width } = (await button("Save").boundingBox())!;
    expect(x + width).toBeLessThan(640);
    await save();

    expect(saved().zones[0]!.properties).toMatchObject({
      enterMessage: "Welcome!",
      leaveMessage: "Farewell!",
      property1: "1e999",
    });
    expect(await field("Url").inputValue()).toBe("hum.ogg");
    await expect.poll(() => client.environment.sounds.length, SOON).toBe(1);
    expect(await (await fetch(new URL(client.environment.sounds[0]!.url, server.url))).text()).toBe("hum");
    expect(statuses).toEqual([]);
  });
});
