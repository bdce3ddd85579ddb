import { expect, test } from "vitest";
import { typeErrors } from "../support/compile.ts";

test("the admin object is typed by the game, wherever it is given", () => {
  const code = `
    import { defineGame, entity, service, t } from "marchland";
    import { defineSetup, type RunningWorld, serve } from "marchland/server";
    import { simulate } from "marchland/testing";
    const game = defineGame({
      entities: { hero: entity({ player: true, durable: { grant: { gold: t.u32() } }, messages: { poke: {} } }) },
      services: { guild: service({ state: { bank: t.u32() }, indexes: ["bank"] }) },
    });
    const setup = defineSetup(game, {
      // @ts-expect-error
      auth: ({ token }, admin) => ({ id: admin.service("gild", token) }),
      tasks: { bank: async (key: string, _, admin) => (await admin.read(admin.service("guild", key)))?.state.bank },
      spaces: { land: {} },
    });
    const hero = setup.entity("hero", {
      start: (me) => me.task("bank", "owls"),
      tasks: { bank: (_, outcome) => outcome.ok && outcome.value?.toFixed() },
    });
    const world = setup.world({ entities: [hero], join: (_, enter) => enter("hero") });
    const running = await serve(world);
    export const plain: RunningWorld = running;
    const ada = await running.admin.player("ada");
    await running.admin.send(ada, "grant", { gold: 1 }, { once: "1" });
    // @ts-expect-error
    await running.admin.send(ada, "grant", { gold: "1" });
    // @ts-expect-error
    await running.admin.send(ada, "poke");
    // @ts-expect-error
    await simulate(world).admin.list("guild", { by: "bonk" });`;
  expect(typeErrors({ "admin.ts": code })).toEqual([]);
});
