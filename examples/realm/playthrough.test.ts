// One plain player, who never dodges, plays the realm from its first quest to its last. So the maps and the numbers allow it.
import type { Populating } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { attempt } from "./bots.ts";
import { join } from "./characters.ts";
import { apart } from "./common.ts";
import * as entities from "./features.ts";
import { populate } from "./populate.ts";
import { type Point, setup } from "./setup.ts";
import { BLAST, FROST, QUESTS, REACH } from "./tables.ts";

type Space = Populating<typeof setup>;
const TURN_SECONDS = 0.2;
const AREAS: Record<string, Point> = { meadow: { x: 17, y: 63 }, forest: { x: 79, y: 62 }, ruins: { x: 48, y: 17 } };

/** The next point on the shortest way over free tiles. */
function stepTowards(space: Space, from: Point, to: Point): Point {
  const queue = [{ x: Math.floor(to.x) + 0.5, y: Math.floor(to.y) + 0.5 }];
  const reached = new Set<number>();
  for (const at of queue) {
    if (apart(at, from) < 1.25) return apart(to, from) < 1.5 ? to : at;
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ] as const) {
      const next = { x: at.x + dx, y: at.y + dy };
      const key = next.x * 1000 + next.y;
      if (!reached.has(key) && !space.blocked(next.x, next.y, 0.45)) queue.push(next);
      reached.add(key);
    }
  }
  return to;
}

test("a lone hero finishes every quest within ten minutes", async () => {
  const spaces: Record<string, Space> = {};
  const remember = (name: keyof typeof populate) => (space: Space) => {
    spaces[name] = space;
    populate[name](space);
  };
  const world = setup.world({
    entities,
    join,
    characters: { max: 1 },
    startServices: { schedule: ["golem"] },
    populate: { realm: remember("realm"), dungeon: remember("dungeon") },
  });
  const sim = simulate(world, { base: import.meta.dirname });
  const client = await sim.connect({ character: { name: "Ann", options: { job: "ranger" } } });
  const { me } = client;
  const { state, requests, actions } = me;
  const began = sim.time;

  function useTheBag(): void {
    const powerOf = (id: string) => state.bag.find((item) => item.id === id)?.power ?? 0;
    const useful = state.bag.find(({ slot, power }) => {
      if (slot === "potion") return state.health < state.maxHealth / 2;
      return slot !== "trophy" && power > powerOf(state.worn[slot]);
    });
    if (useful) attempt(requests.use({ item: useful.id }));
  }

  function goal(): Point {
    const { where } = QUESTS[state.quest]!;
    if (client.space.name === "dungeon") {
      if (where !== "dungeonKeeper") attempt(requests.recall());
      return spaces.dungeon!.marker("warden")!;
    }
    const gate = [...client.entities.values()].find((it) => it.type === "gate");
    const lever = spaces.realm!.marker("lever")!;
    const place = AREAS[where] ?? spaces.realm!.marker(where)!;
    const needsLever = where === "lever" || (place.y < 30 && me.y > 31 && gate?.state.shut !== false);
    if (needsLever && apart(me, lever) < REACH) actions.pull();
    if (where === "shopkeeper" && apart(me, place) < REACH) attempt(requests.buy({ kind: "ashBow" }));
    if (where === "dungeonKeeper" && apart(me, place) < REACH && !state.queued) attempt(requests.joinQueue());
    return needsLever ? lever : place;
  }

  while (state.quest < QUESTS.length && sim.time < began + 600) {
    const { deeds } = QUESTS[state.quest]!;
    const around = [...client.entities.values()].sort((a, b) => apart(a, me) - apart(b, me));
    const foes = around.filter((it) => it.type === "monster" || it.type === "boss");
    const loot = around.find((it) => it.type === "loot" && apart(it, me) < 8 && state.bag.length < 24);
    const quarry = foes.find((it) => deeds.includes(it.state.kind) && it.y < 30 === me.y < 30);
    const [foe] = foes;
    if (foe && apart(foe, me) < FROST.range)
      for (const cast of [actions.shoot, actions.frost]) cast({ x: foe.x, y: foe.y });
    if (foe && apart(foe, me) < BLAST.radius) actions.blast();
    useTheBag();
    const to = loot ?? quarry ?? goal();
    const step = to === quarry && apart(to, me) < 3 ? me : stepTowards(spaces[client.space.name]!, me, to);
    me.move({ x: 2 * (step.x - me.x), y: 2 * (step.y - me.y) });
    await sim.advance(TURN_SECONDS);
  }
  expect([state.quest, sim.violations, sim.counters.handler_errors ?? 0]).toEqual([QUESTS.length, [], 0]);
});
