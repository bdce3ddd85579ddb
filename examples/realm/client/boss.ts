// The world boss's timer, and the health bar of a boss that is near.
import { MONSTERS } from "../tables.ts";
import { bar, find, h, live, liveText } from "./dom.ts";
import { countdown, near, type Realm } from "./realm.ts";

export function showBoss(client: Realm): void {
  const { name } = MONSTERS.golem;
  client.eachWatched("schedule", ({ state }) => {
    const timer = liveText("div#schedule.card", () =>
      state.awake ? `${name} is awake!` : `${name} wakes in ${countdown(client, state.wakesAt)}`,
    );
    find("right").append(timer);
    return () => timer.remove();
  });
  const health = live(
    "div#boss",
    () => near(client, ["boss"], 16)[0]?.state,
    (boss) =>
      boss ? [h("h2", MONSTERS[boss.kind].name), bar("foe", boss.health, boss.maxHealth, String(boss.health))] : [],
  );
  find("top").append(health);
}
