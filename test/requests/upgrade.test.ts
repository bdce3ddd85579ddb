import { expect, test } from "vitest";
import { defineGame, entity } from "../../src/index.ts";
import { RevisionHistory } from "../../src/member/migration/history.ts";
import { Migrator } from "../../src/member/migration/migrator.ts";

test("a stored request needs no migration, whatever the game has lost since", () => {
  const { catalog } = defineGame({ entities: { hero: entity({ player: true }) } });
  const migrator = new Migrator({ catalog, world: { options: {} } }, new RevisionHistory([]));
  const request = { dueMs: 0, forwards: 0, context: {} };
  const row = {
    key: "k",
    stage: "sent",
    version: 0,
    from: "hero.1.1",
    to: "hero.1.2",
    name: "buy",
    payload: {},
    request,
  };
  expect(migrator.durableMessage(row)).toEqual(row);
  expect(migrator.durableMessage({ ...row, from: "shop.@a" })).toBeNull();
  expect(migrator.durableMessage({ ...row, to: "shop.@a" })).toMatchObject({
    stage: "delivered",
    request: { outcome: { ok: false, error: "gone" } },
  });
});
