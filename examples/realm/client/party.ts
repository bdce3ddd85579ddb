// The party's health bars, and the panel from which to invite the heroes nearby.
import { portrait } from "./art.ts";
import { bar, button, find, h, live } from "./dom.ts";
import { attempt, toast } from "./notices.ts";
import type { Panel } from "./panel.ts";
import { near, type Realm } from "./realm.ts";

export function showParty(client: Realm): void {
  // Companions are watched, so their bars show at any distance and in any space.
  const read = () => client.me.state.companions.flatMap((id) => client.watched.get(id)?.state ?? []);
  const bars = live("div#party.card", read, (heroes) =>
    heroes.map(({ name, job, level, health, maxHealth, online }) =>
      h(
        `div.row.${online ? "" : "away"}`,
        portrait(job),
        h(
          "div.grow",
          h("div.row", h("b.grow", name), h("small", online ? `Lv ${level}` : "away")),
          bar("health", health, maxHealth),
        ),
      ),
    ),
  );
  find("left").append(bars);
}

export function partyPanel(client: Realm): Panel {
  const read = () => ({
    heroes: near(client, ["hero"], 30)
      .slice(0, 12)
      .map(({ id, state: { name, job, level } }) => ({ id, name, job, level }))
      .sort((a, b) => a.name.localeCompare(b.name)),
    companions: client.me.state.companions,
    hasGuild: client.me.state.guild !== null,
  });
  const contents = ({ heroes, companions, hasGuild }: ReturnType<typeof read>) => [
    h("h3", "Invite a hero nearby"),
    heroes.length === 0 && h("small", "Nobody is near. Open this page in another tab to meet yourself."),
    ...heroes.map(({ id, name, job, level }) => {
      const invite = (label: string, kind: "party" | "guild" | "trade") =>
        button(label, async () => {
          if (await attempt(client.me.requests.invite({ kind, to: id }))) toast(`You have invited ${name}.`, "info");
        });
      return h(
        "div.row.hero",
        portrait(job),
        h("div.grow", h("b", name), h("small", `Level ${level}`)),
        !companions.includes(id) && invite("Party", "party"),
        hasGuild && invite("Guild", "guild"),
        invite("Trade", "trade"),
      );
    }),
    companions.length > 0 &&
      button("Leave the party", () => attempt(client.me.requests.leaveParty()), { style: "wide" }),
  ];
  return { title: "Party", icon: "party", render: () => [live("div.list", read, contents)] };
}
