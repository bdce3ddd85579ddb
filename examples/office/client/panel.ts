// The top of the column beside the canvas: where the player is, who hears the player, and how full the rooms are.
import { element, find } from "./dom.ts";
import { occupancy } from "./figures.ts";
import { nameOf, type Session } from "./session.ts";

const list = new Intl.ListFormat("en");

function signsOf({ client }: Session) {
  return [...client.entities.values()].flatMap((it) => (it.type === "sign" ? it.state : []));
}

function hintOf(session: Session): string {
  const { room, onStage, muted } = session.client.me.state;
  if (signsOf(session).some((sign) => sign.room === room && sign.silent))
    return "Nobody talks here, and no talk gets in.";
  if (muted) return "A moderator has muted you. You still hear the others.";
  if (onStage) return "The whole floor hears you. You hear only the stage.";
  return room ? "Everyone in this room hears you, and nobody else." : "Those in your circle hear you.";
}

function callOf(session: Session): string {
  const peers = [...session.voice.peers.values()];
  if (peers.length === 0) return "";
  const names =
    peers.length > 4 ? `${peers.length} people` : list.format(peers.map(({ id }) => nameOf(session, id)).sort());
  if (!peers.some(({ send }) => send)) return `Listening to ${names}`;
  return peers.some(({ hear }) => hear) ? `In a call with ${names}` : `Speaking to ${names}`;
}

export function showPanel(session: Session): void {
  const { client, voice } = session;
  const showPlace = (): void => {
    const { room, team, onStage } = client.me.state;
    const places: Record<string, string> = { team: `${team} team`, garden: "Garden" };
    find("#place").textContent = places[client.space.name] ?? (onStage ? "Stage" : room || "Open floor");
    find("#hint").textContent = hintOf(session);
    find("#call").textContent = callOf(session);
  };
  client.onSpace(showPlace);
  client.onChange("person", showPlace);
  voice.onChange(showPlace);

  const showRooms = (): void => {
    const rows = signsOf(session)
      .sort((a, b) => a.room.localeCompare(b.room))
      .map((sign) => {
        const full = sign.capacity > 0 && sign.people >= sign.capacity;
        return element("li", full ? "full" : "", element("b", "", sign.room), " ", occupancy(sign));
      });
    find("#rooms").replaceChildren(...rows);
    showPlace();
  };
  client.each("sign", () => {
    showRooms();
    return showRooms;
  });
  client.onChange("sign", showRooms);
  showRooms();
}
