// The list of people in view, where the user blocks somebody, and a moderator mutes somebody.
import { MODERATORS } from "../game.ts";
import { element, find } from "./dom.ts";
import { TEAM_COLORS } from "./figures.ts";
import type { Session } from "./session.ts";

const list = find("#people ul");
find("#show-people").addEventListener("click", () => find<HTMLDialogElement>("#people").showModal());

export function showPeople({ client, voice }: Session): void {
  const updates = new Set<() => void>();
  list.replaceChildren();
  client.each("person", (person) => {
    const { id } = person;
    if (id === client.me.id) return;
    const isBlocked = (): boolean => client.me.state.blocked.includes(id);
    const [name, status] = [element("b", "", person.state.name), element("p", "")];
    const [mute, block] = [element("button", "quiet"), element("button", "quiet")];
    name.style.color = TEAM_COLORS[person.state.team];
    mute.hidden = client.me.state.team !== MODERATORS;
    mute.onclick = () => client.me.actions.mute({ id, on: !person.state.muted });
    block.onclick = () => client.me.actions.block({ id, on: !isBlocked() });
    const row = list.appendChild(element("li", "", element("div", "", name, status), mute, block));
    const update = (): void => {
      const { team, room, muted } = person.state;
      const notes = [team, room, voice.peers.has(id) && "in your call", muted && "muted", isBlocked() && "blocked"];
      status.textContent = notes.filter(Boolean).join(" · ");
      mute.textContent = muted ? "Unmute" : "Mute";
      block.textContent = isBlocked() ? "Unblock" : "Block";
    };
    update();
    updates.add(update);
    return () => updates.delete(update) && row.remove();
  });
  const updateAll = (): void => {
    for (const update of updates) update();
  };
  client.onChange("person", updateAll);
  voice.onChange(updateAll);
}
