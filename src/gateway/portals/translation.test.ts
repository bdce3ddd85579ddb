import { expect, test } from "vitest";
import { defineGame } from "../../game/game.ts";
import { applyEncoded } from "../../schema/patch-codec.ts";
import { t } from "../../schema/t.ts";
import { Translation } from "./translation.ts";

test("another world's ids are replaced within optional values and unions", () => {
  const translation = new Translation(defineGame({ entities: {} }).catalog, { types: [] }, () => "ff");
  const { codec } = t.list(t.optional(t.union("kind", { rest: {}, follow: { whom: t.ref("hero") } })));
  const bytes = translation.field(codec, [null, { kind: "follow", whom: "hero.1.0" }]);
  expect(applyEncoded(undefined, codec, bytes)).toEqual([null, { kind: "follow", whom: "hero.0.73" }]);
});
