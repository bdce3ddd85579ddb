import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MemoryRows, memoryStore } from "../../src/adapters/store/memory.ts";
import { connect } from "../../src/client/index.ts";
import type { RecordPage } from "../../src/protocol/wire/records.ts";
import { storedPlayers } from "../../src/server/admin/records.ts";
import { adminOf, SOON, TOKEN } from "../support/admin.ts";
import { launchBrowser } from "../support/browser.ts";
import { runCli, startServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available } from "../support/services.ts";

const MARKUP = "<img src=x><b>%&</b>";
const WORLD = `
import { defineGame, entity, service, t } from "marchland";
import { defineSetup } from "marchland/server";
const game = defineGame({
  entities: { hero: entity({ player: true, state: { purse: t.u32(77).server() }, actions: { found: { key: t.string(128), gold: t.u32() } } }) },
  services: {
    guild: service({
      state: { bank: t.u32(), motto: t.string(40, "<i>Hoot"), ranks: t.map(t.u8()).server() },
      durable: { deposit: { gold: t.u32() } },
      timers: { upkeep: {} },
      indexes: ["bank", "motto"],
    }),
    channel: service({}),
  },
});
const setup = defineSetup(game, { auth: ({ token }) => ({ id: token, name: "Sir " + token.slice(-2) }), spaces: { home: {}, cave: {} } });
export default setup.world({
  entities: [
    setup.entity("hero", { actions: { found: (me, { key, gold }) => me.send(me.service("guild", key), "deposit", { gold }) } }),
    setup.service("guild", {
      start: (me) => me.after(3600, "upkeep"),
      messages: { deposit: (me, { gold }) => { me.state.bank += gold; me.state.ranks.set("founder", 9); } },
    }),
  ],
  join: (_, enter) => enter("hero", { at: { space: "cave", x: 900, y: 900 } }),
});`;

function worldFile(): string {
  const file = join(scratchFolder(), "world.ts");
  writeFileSync(file, WORLD);
  return file;
}

test("a page of players reads only its own rows, whatever index keys the users have", async () => {
  const rows = new MemoryRows();
  const users = Array.from({ length: 1000 }, (_, n) => `u${String(n).padStart(3, "0")}`);
  const put = (n: number) => ({
    indexKey: n % 2 ? "users" : `other/${n}`,
    version: "1",
    value: { entity: "hero.1.a" },
  });
  rows.commit(users.map((user, n) => ({ key: `user/${user}`, expect: null, put: put(n) })));
  let rowsRead = 0;
  const counted = (found) => {
    rowsRead += found.length;
    return found;
  };
  const { read, range } = memoryStore(rows);
  const store = { read: (keys) => read(keys).then(counted), range: (ends) => range(ends).then(counted) };
  const first = await storedPlayers(store, { search: "u3" });
  expect(rowsRead).toBeLessThan(110);
  const second = await storedPlayers(store, { search: "u3", after: first.next! });
  expect([[...first.rows, ...second.rows].map(({ key }) => key), second.next]).toEqual([users.slice(300, 400), null]);
  await expect(storedPlayers(store, { search: "x".repeat(999) })).rejects.toThrow("at most 128 characters");
});

test("marchland inspect lists the services", async () => {
  expect((await runCli(["inspect", worldFile()])).stdout).toContain("service guild\n  indexes: 2 (bank, motto)");
});

test.skipIf(!available.chromium)("the page lists, searches and shows players and services", async () => {
  const server = await startServer([worldFile(), "--data", scratchFolder(), "--admin-token", TOKEN, "--workers", "2"]);
  onTestFinished(async () => void (await server.stop()));
  const tokens = [MARKUP, ...Array.from({ length: 55 }, (_, n) => `user-${n + 10}`)];
  const clients = await Promise.all(tokens.map((token) => connect(server.url, { token })));
  onTestFinished(() => clients.forEach((client) => void client.close()));
  for (const [gold, key] of [
    MARKUP,
    "w".repeat(128),
    ...tokens.slice(1).map((token) => token.replace("user", "owls")),
  ].entries())
    clients[0]!.me.actions.found({ key, gold });
  clients[1]!.close();
  const ask = adminOf(server.url);
  await expect
    .poll(async () => (await ask<RecordPage>("players?search=user-10")).rows[0]!.values[2], SOON)
    .toBe("offline");
  expect((await ask<RecordPage>(`players?search=${clients[2]!.me.id}`)).rows).toMatchObject([{ key: "user-11" }]);
  for (const path of ["players", "players/online", "services?type=guild", "services/types", "record?id=guild.@a"])
    await expect(adminOf(server.url, "wrong")(path)).rejects.toThrow("not the admin token");

  const browser = await launchBrowser(available.chromium!, { webGl: false });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(`${server.url}/inspector#token=${TOKEN}`);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const field = (name: string) => page.getByLabel(name, { exact: true });
  const keys = () => expect.poll(() => page.locator("tbody button").allTextContents(), SOON);
  const state = () => expect.poll(() => page.locator("#record").innerText(), SOON);

  await press("Players");
  await keys().toEqual([MARKUP, ...tokens.slice(2, 51)]);
  await press("Next");
  await keys().toEqual(tokens.slice(51));
  await field("Search the list").fill("sir 42");
  await keys().toEqual(["user-42"]);
  await field("Which players").selectOption("all");
  await field("Search the list").fill("user-1");
  await keys().toEqual(tokens.slice(1, 11));
  await press("user-10");
  await state().toMatch(/Sir 10[\s\S]*purse\s+77[\s\S]*offline/);
  await field("Search the list").fill("<img");
  await press(MARKUP);
  await state().toContain(MARKUP);
  expect(await page.locator("#records :is(img, b, i)").count()).toBe(0);
  await press("Show on the map");
  await page.getByText("55 entities in view").waitFor();
  expect(await page.locator("#details").innerText()).toContain(clients[0]!.me.id);

  await press("Services");
  await keys().toHaveLength(50);
  await press(MARKUP);
  await state().toMatch(/<b>%&<\/b>[\s\S]*<i>Hoot[\s\S]*"founder": 9[\s\S]*upkeep/);
  expect(await page.locator("#records :is(img, b, i)").count()).toBe(0);
  clients[0]!.me.actions.found({ key: MARKUP, gold: 500 });
  await state().toMatch(/bank\s+500/);
  await field("Index").selectOption("bank");
  await field("Order").selectOption("descending");
  await keys().toSatisfy((all) => all[0] === MARKUP && all[1] === "owls-64");
  await press("Next");
  await keys().toHaveLength(7);
  await press("Previous");
  await keys().toHaveLength(50);
  await field("Search the list").fill("many");
  await page.getByText('"many" is not a value of guild.bank').waitFor();
  await field("Search the list").fill("3");
  await keys().toEqual(["owls-11", "owls-10", "w".repeat(128)]);

  await page.setViewportSize({ width: 375, height: 700 });
  for (const selector of ["#views", "#record-search", "#record-list", "#next", "#record"]) {
    const { x, y, width, height } = (await page.locator(selector).boundingBox())!;
    expect([selector, x >= 0 && x + width <= 375 && y + height <= 700 && height > 20]).toEqual([selector, true]);
  }
  expect(errors).toEqual([]);
});
