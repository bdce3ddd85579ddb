import { MONSTERS, PARTY_SIZE } from "../tables.ts";
import { portrait } from "./art.ts";
import { button, find, h, live, liveText } from "./dom.ts";
import { attempt } from "./notices.ts";
import { closePanel, type Panel } from "./panel.ts";
import { countdown, type Realm } from "./realm.ts";

export function dungeonPanel(client: Realm): Panel {
  const { name, level } = MONSTERS.warden;
  const join = async () => (await attempt(client.me.requests.joinQueue())) && closePanel();
  const story = `${name}, level ${level}, waits below. Up to ${PARTY_SIZE} heroes go down together, into halls of their own. Come at level ${level - 3} or more.`;
  const render = () => [
    h("div.row.story", portrait("warden"), h("p.grow", story)),
    button("Join the queue", join, { style: "primary.wide" }),
  ];
  return { title: "Dungeon", icon: "bone", render };
}

export function showQueue(client: Realm): void {
  client.eachWatched("queue", ({ state }) => {
    const status = () => `Dungeon: ${state.waiting.length} of ${PARTY_SIZE} · ${countdown(client, state.startsAt)}`;
    const card = live(
      "div#queue.card.row",
      () => client.me.state.queued,
      (queued) =>
        queued ? [liveText("span", status), button("Leave", () => attempt(client.me.requests.leaveQueue()))] : [],
    );
    find("notices").prepend(card);
    return () => card.remove();
  });
}
