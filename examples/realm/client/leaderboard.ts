import { portrait } from "./art.ts";
import { h } from "./dom.ts";
import { ignoreFailure } from "./notices.ts";
import { type Panel, poll } from "./panel.ts";
import type { Realm } from "./realm.ts";

export function leaderboardPanel(client: Realm): Panel {
  const list = h("div.list", h("small", "Asking the heralds…"));
  async function refresh(): Promise<void> {
    const { rows } = await client.me.requests.ranking();
    const lines = rows.map(({ name, job, level, xp }, i) =>
      h(
        `div.row.hero.${name === client.me.state.name ? "me" : ""}`,
        h("b.rank", String(i + 1)),
        portrait(job),
        h("b.grow", name),
        h("small", `Level ${level} · ${xp} xp`),
      ),
    );
    list.replaceChildren(...(lines.length > 0 ? lines : [h("small", "Nobody has slain a monster yet.")]));
  }
  return { title: "Ranks", icon: "ranks", render: () => [poll(list, () => refresh().catch(ignoreFailure))] };
}
