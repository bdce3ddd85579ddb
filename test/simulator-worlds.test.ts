// The simulator, on a user's own game.

import { defineGame, entity, movement, t } from "marchland";
import { defineBot, defineSetup, type SavedWorld } from "marchland/server";
import { simulate } from "marchland/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadRules } from "../src/server/load/load.ts";
import { runSimulations } from "../src/testing/simulator/runs.ts";
import { type BankOptions, bank, game } from "./support/bank-world.ts";
import { runCli, startServer } from "./support/cli.ts";
import { typeErrors } from "./support/compile.ts";

const BANK = "test/support/bank-world.ts";

async function violationsOf(flaw?: string, options?: BankOptions, runs = 1): Promise<string[]> {
  const { violations } = await runSimulations({ rules: loadRules(bank(flaw, options)).rules, seed: 1, runs });
  return violations.map(({ guarantee, message }) => `${guarantee}: ${message}`);
}

describe("errors", () => {
  test("a handler's error fails the command, which says where it is and what to do", async () => {
    const { status, stdout, stderr } = await runCli(["simulate", BANK], { env: { BANK_FLAW: "refuses" } });
    expect([status, stdout]).toEqual([1, expect.stringContaining(": 1 violations")]);
    expect(stderr).toMatch(/bank-world\.ts:\d+: .*hero\.messages\.paid failed: the purse .*expectedErrors\n.*--seed 1/);
  });

  test("an error that the world expects is no violation, and the returned gold is counted", async () => {
    expect(await violationsOf("refuses", { expectedErrors: ["no odd sums"] }, 2)).toEqual([]);
  });

  test("an error in a gateway is a violation too, whatever other error is expected", async () => {
    // The check of views calls the rule too, and must survive that.
    expect(await violationsOf("blind", { expectedErrors: ["no odd sums"] })).toEqual([
      expect.stringMatching(/^error: .*hero\.visible failed: no eyes/),
    ]);
  });

  test("a movement that depends on more than its arguments is a violation", async () => {
    let calls = 0;
    const drifting = movement({
      input: { x: t.f32() },
      step: (body) => {
        body.x = (++calls % 100) / 10;
      },
    });
    const setup = defineSetup(defineGame({ entities: { hero: entity({ player: true, movement: drifting }) } }), {
      spaces: { land: {} },
    });
    const { rules } = loadRules(setup.world({ join: (_, enter) => enter("hero") }));
    const { violations } = await runSimulations({ rules, seed: 1, runs: 1 });
    expect(violations.map(({ message }) => message)).toEqual([expect.stringMatching(/hero\.movement gave a client/)]);
  });

  test("a game may kick its players", async () => {
    expect(await violationsOf("kicks", { bots: {} })).toEqual([]);
  });
});

describe("invariants", () => {
  test("conserved gold is conserved in every state that is checked, under faults", async () => {
    expect(await violationsOf(undefined, {}, 4)).toEqual([]);
  });

  test("doubled gold is reported once, with the invariant's own words", async () => {
    expect(await violationsOf("doubles")).toEqual([
      expect.stringMatching(
        /^invariant: .*"gold is conserved" does not hold after .*hero.*: \d+ gold came from nowhere/,
      ),
    ]);
  });

  test("in a test, they see an offline player, the message that waits for it, and large fields", async () => {
    let saved!: SavedWorld<typeof game>;
    const watch = (world: typeof saved): void => {
      saved = world;
    };
    const sim = simulate(bank(undefined, { invariants: { watch } }));
    const [ann, bob] = [await sim.connect(), await sim.connect()];
    bob.close();
    await sim.advance(2);
    ann.me.actions.pay({ to: bob.me.id, gold: 7 });
    for (let i = 0; i < 299; i++) ann.me.actions.pay({ to: ann.me.id, gold: 0 });
    const heroes = () =>
      saved.entities("hero").map(({ state, offline }) => [state.gold, state.payments.length, offline]);
    await sim.until(() => heroes()[0]![1] === 300 && saved.messages("paid").length === 1, 60);
    expect(heroes()).toEqual([
      [93, 300, false],
      [100, 0, true],
    ]);
    expect(saved.messages("paid")).toEqual([{ from: ann.me.id, to: bob.me.id, payload: { gold: 7 } }]);
  });

  test.each<[string, (saved: SavedWorld<typeof game>) => unknown, RegExp]>([
    ["returns false", () => false, /it returned false/],
    ["is async", async () => true, /must not be async/],
    ["asks for a transient type", (saved) => saved.entities("moth"), /no player or persistent type "moth"/],
    ["changes what it sees", (saved) => Object.assign(saved.entities("hero")[0]!.state, { gold: 1 }), /read.only/],
  ])("one that %s is a violation", async (_, rule, message) => {
    const sim = simulate(bank(undefined, { invariants: { rule: rule as never } }));
    await sim.connect();
    expect(sim.violations).toMatchObject([{ guarantee: "invariant", message: expect.stringMatching(message) }]);
  });
});

describe("bots", () => {
  test("the numbers take turns at the world's bots, whose listeners may act too", async () => {
    const played = new Set<string>();
    const named = (name: string) =>
      defineBot(game, (client, { number }) => {
        client.onFrame((tick) => tick % 5 === 0 && client.me.actions.swear());
        return () => void played.add(`${number} ${name}`);
      });
    expect(await violationsOf(undefined, { bots: { a: named("a"), b: named("b") } })).toEqual([]);
    expect([...played].sort()).toEqual(["1 a", "2 b", "3 a", "4 b", "5 a", "6 b"]);
  });

  test("a bot's error is a violation", async () => {
    expect(await violationsOf("clumsy bot")).toEqual([
      expect.stringMatching(/^error: .*bots\.payer failed: it tripped/),
    ]);
  });

  test("`marchland bots` plays them against a real server, and reports their errors", async () => {
    const server = await startServer([BANK], { env: { BANK_FLAW: "refuses" } });
    onTestFinished(async () => void (await server.stop()));
    const args = ["bots", server.url, "--count=4", "--world"];
    expect(await runCli([...args, BANK, "--seconds=2"])).toMatchObject({ status: 0 });
    // Only a bot that pays another hero gets that far.
    await expect.poll(() => server.errorOutput(), { timeout: 10_000 }).toContain("no odd sums");

    const clumsy = await runCli([...args, BANK, "--seconds=0.1"], { env: { BANK_FLAW: "clumsy bot" } });
    expect(clumsy).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/bank-world\.ts:\d+: bots\.payer failed/),
    });
    const none = await runCli([...args, "examples/town/world.ts"]);
    expect(none).toMatchObject({ status: 1, stderr: expect.stringContaining("has no bots") });
  });
});

test.each<[object, RegExp]>([
  [{ invariants: [() => true] }, /invariants must be an object/],
  [{ invariants: { rule: true } }, /rule of the invariants must be a function/],
  [{ bots: { plain: () => {} } }, /bots\.plain must be made by defineBot/],
  [{ expectedErrors: [""] }, /expectedErrors must be a list of texts/],
])("the options %o are refused", (options, message) => {
  expect(() => bank(undefined, options)).toThrow(message);
});

test("invariants and bots are typed by the game", () => {
  const code = `
    import { defineGame, entity, t } from "marchland";
    import { defineBot, defineSetup } from "marchland/server";
    const hero = entity({ player: true, state: { gold: t.u32().server() }, actions: { pay: {} }, durable: { paid: { gold: t.u32() } } });
    const game = defineGame({ entities: { hero, coin: entity({}) } });
    defineSetup(game, { spaces: { land: {} } }).world({
      join: (_, enter) => enter("hero"),
      invariants: {
        right: (saved) => saved.entities("hero")[0]!.state.gold > saved.messages("paid")[0]!.payload.gold,
        // @ts-expect-error
        type: (saved) => void saved.entities("herro"),
        // @ts-expect-error
        field: (saved) => void saved.entities("hero")[0]!.state.golt,
        // @ts-expect-error
        message: (saved) => void saved.messages("payed"),
        // @ts-expect-error
        payload: (saved) => void saved.messages("paid")[0]!.payload.golt,
      },
      bots: {
        right: defineBot(game, (client) => () => client.me.actions.pay()),
        // @ts-expect-error
        action: defineBot(game, (client) => () => client.me.actions.pey()),
      },
    });`;
  expect(typeErrors({ "world.ts": code })).toEqual([]);
});

test.each([
  "template/basic",
  "template/phaser/world",
  "examples/frontier",
  "examples/town",
  "examples/planets",
  "examples/realm",
])("%s passes", async (folder) => {
  const { status, stderr } = await runCli(["simulate", `${folder}/world.ts`]);
  expect([status, stderr]).toEqual([0, ""]);
});
