// The top of the column beside the canvas: where the player is, and how full the rooms are.
import { element, find } from "./dom.ts";
import { occupancy } from "./figures.ts";
import type { Session } from "./session.ts";

export function showPanel({ client }: Session): void {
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
  showRooms();
}
