import { Hono } from "hono";
import { expect, test } from "vitest";
import type { Id } from "../../base/ids.ts";
import { defineGame, entity } from "../../index.ts";
import type { Row, Store } from "../../ports/store.ts";
import { newRecord } from "../../protocol/rows/entities.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import { hash } from "../host.ts";
import { defineSetup } from "../index.ts";
import { loadRules } from "../load/load.ts";
import { MapAuthorizer } from "./map-authorizer.ts";

const game = defineGame({ entities: { hero: entity({ player: true }) } });
const setup = defineSetup(game, { spaces: { land: {}, vault: { guard: "never" } } });
const { rules } = loadRules(setup.world({ guards: { never: () => false }, join: (_, enter) => enter("hero") }));
const ID = "hero.1.0" as Id;

/** `spaceInRow` gives what the player's row says at each read. */
async function statusOf(query: string, spaceInRow: () => string): Promise<number> {
  const valueAt = (key: string): unknown =>
    key === keyOf.entity(ID)
      ? newRecord(ID, { space: spaceInRow(), x: 0, y: 0, z: 0, heading: 0 }, {}, "ada")
      : { entity: ID, resume: hash("key") };
  const read = async (keys: readonly string[]): Promise<Row[]> =>
    keys.map((key) => ({ key, indexKey: indexKeyOf.residents("somewhere"), version: "", value: valueAt(key) }));
  const app = new Hono().get("/", new MapAuthorizer(rules, { read } as Store, undefined).scene, (c) =>
    c.text("the scene"),
  );
  return (await app.request(`/?${query}`, { headers: { authorization: `Bearer ${ID}/key` } })).status;
}

test("a player who has just arrived gets the scene once its handoff is committed", async () => {
  const lagging =
    (spaces = ["land", "land", "vault"]) =>
    (): string =>
      spaces.shift()!;
  expect(await statusOf("space=vault", lagging())).toBe(403);
  expect(await statusOf("space=vault&arrived=true", lagging())).toBe(200);
});

test("while the store is down, only public scenes are served", async () => {
  const down = (): never => {
    throw new Error("down");
  };
  expect([await statusOf("space=vault", down), await statusOf("space=land", down)]).toEqual([503, 200]);
});
