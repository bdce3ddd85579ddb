// The column beside the canvas: where the player is, how full the rooms are, and the chat.
import type { Client } from "marchland/client";
import type { game } from "../game.ts";
import { occupancy, TEAM_COLORS } from "./figures.ts";

const LOG_LINES = 200;

export function find<E extends HTMLElement>(selector: string): E {
  return document.querySelector<E>(selector)!;
}

/** Strings are appended as text, so nothing that a player types becomes markup. */
function element(tag: string, className: string, ...children: (string | Node)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function log(className: string, ...children: (string | Node)[]): void {
  const list = find("#log");
  list.append(element("li", className, ...children));
  if (list.children.length > LOG_LINES) list.firstElementChild?.remove();
  list.scrollTop = list.scrollHeight;
}

export function showPanel(client: Client<typeof game>): void {
  client.onEvent("said", ({ name, team, text }) => {
    const speaker = element("b", "", name);
    speaker.style.color = TEAM_COLORS[team];
    log("", speaker, " ", text);
  });
  client.onEvent("told", ({ text }) => {
    // A player who keeps walking into a full room is refused every second, so do not repeat the note.
    if (find("#log").lastChild?.textContent !== text) log("note", text);
  });
  client.onRefusal(({ retrySeconds }) => log("note", `Not so fast. Try again in ${Math.ceil(retrySeconds)} s.`));
  client.onStatus((status, reason) =>
    log("note", status === "closed" ? `Closed: ${reason?.message}` : `You are ${status}.`),
  );

  const showPlace = (): void => {
    const { room, team } = client.me.state;
    const places: Record<string, string> = { team: `${team} team`, garden: "Garden" };
    const hearers = room ? "Everyone in this room hears you, and nobody else." : "Those in your circle hear you.";
    find("#place").textContent = places[client.space.name] ?? (room || "Open floor");
    find("#hint").textContent = client.environment.silent ? "Nobody talks here, and no talk gets in." : hearers;
  };
  client.onSpace(showPlace);
  client.onEnvironment(showPlace);
  client.onChange("person", showPlace);

  const showRooms = (): void => {
    const signs = [...client.entities.values()].flatMap((it) => (it.type === "sign" ? it.state : []));
    const rows = signs
      .sort((a, b) => a.room.localeCompare(b.room))
      .map((sign) => {
        const full = sign.capacity > 0 && sign.people >= sign.capacity;
        return element("li", full ? "full" : "", element("b", "", sign.room), " ", occupancy(sign));
      });
    find("#rooms").replaceChildren(...rows);
  };
  client.each("sign", () => {
    showRooms();
    return showRooms;
  });
  client.onChange("sign", showRooms);

  const input = find<HTMLInputElement>("#chat input");
  find("#chat").addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value.trim()) client.me.actions.say({ text: input.value });
    input.value = "";
    input.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
}
