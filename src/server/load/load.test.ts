import { dirname } from "node:path";
import { expect, test } from "vitest";
import { type Json, objects, props, tmj, write } from "../../formats/tiled/fixtures.ts";
import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type SpaceOptions, type World } from "../../game/setup.ts";
import { loadRules } from "./load.ts";

const game = defineGame({ entities: { hero: entity({ player: true }) } });

function worldOf(spaces: Record<string, SpaceOptions>): World {
  return defineSetup(game, { spaces }).world({ join: (_user, enter) => enter("hero") });
}

function room(...exits: string[]): Json {
  return tmj([objects(exits.map((exitUrl) => ({ name: "door", width: 10, height: 10, ...props({ exitUrl }) })))]);
}

test("doors lead to the world's own spaces by their names, and to other maps once each", () => {
  const file = write({ "a.tmj": room("b.tmj", "yard.tmj"), "b.tmj": room("yard.tmj"), "yard.tmj": room("a.tmj") });
  const world = worldOf({ home: { map: "a.tmj", unit: 32 }, cellar: { map: "b.tmj" }, yard: {} });
  const { atlas } = loadRules(world, { base: dirname(file) }).rules;
  const spaces = [...atlas.spaces.values()].map(({ name, grid, map }) => [
    name,
    grid.unit,
    map.doors.map(({ to }) => to),
  ]);
  expect(spaces).toEqual([
    ["home", 32, ["cellar", "yard-2"]],
    ["cellar", 256, ["yard-2"]],
    ["yard", 256, []],
    ["yard-2", 32, ["home"]],
  ]);
});

test("a unit replaces each space's own, and makes another definition", () => {
  const world = worldOf({ land: { unit: 32 } });
  const { rules } = loadRules(world, { unit: 16 });
  expect(rules.atlas.first.grid.unit).toBe(16);
  expect(rules.digest).not.toBe(loadRules(world).rules.digest);
});

test("a map must be a local file", () => {
  expect(() => loadRules(worldOf({ land: { map: new URL("data:,") } }))).toThrow("a path or a file: URL");
});

test("handlers that no world lists are warned of", () => {
  const setup = defineSetup(game, { spaces: { land: {} } });
  const [listed, forgotten] = [setup.entity("hero", {}), setup.entity("hero", { start: () => {} })];
  const world = setup.world({ entities: [listed], join: (_user, enter) => enter("hero") });
  expect(loadRules(world).warnings).toEqual([expect.stringContaining("handlers for hero never runs")]);
  setup.world({ entities: { forgotten }, join: (_user, enter) => enter("hero") });
  expect(loadRules(world).warnings).toEqual([]);
});
