import { button, byId, el, note, setText, swatch } from "./dom.ts";
import type { MapView } from "./map.ts";
import { PLACE_COLORS } from "./palette.ts";
import { match } from "./search.ts";

const ROWS = 200;
const KINDS = ["zone", "door", "portal", "boundary", "marker"];

/** The list of places, and the search that narrows it. */
export class PlaceList {
  readonly #map: MapView;
  readonly #visit: (key: string) => void;
  readonly #search = byId<HTMLInputElement>("search");
  #shown = "";

  constructor(map: MapView, visit: (key: string) => void) {
    this.#map = map;
    this.#visit = visit;
    this.#search.oninput = (): void => this.show();
  }

  show(): void {
    const { places, selected } = this.#map;
    const query = this.#search.value.trim();
    const found = places.flatMap((place) => {
      const met = query ? match(place, query) : "";
      return met === null ? [] : { place, met };
    });
    found.sort((a, b) => KINDS.indexOf(a.place.kind) - KINDS.indexOf(b.place.kind));
    this.#map.found = query ? new Set(found.map(({ place }) => place.key)) : null;
    setText(byId("found"), query ? `${found.length} of ${places.length}` : String(places.length));
    const shown = JSON.stringify([
      selected,
      found.length,
      found.slice(0, ROWS).map(({ place, met }) => [place.key, place.value.name, met]),
    ]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const rows = found.slice(0, ROWS).map(({ place, met }) => {
      const row = button("", () => this.#visit(place.key), "entry line");
      const name = el("span", { className: "grow" }, place.value.name || "(no name)");
      row.append(swatch(PLACE_COLORS[place.kind]), name, el("small", {}, met || place.kind));
      row.ariaPressed = String(place.key === selected);
      return el("li", {}, row);
    });
    if (found.length > ROWS) rows.push(el("li", {}, note(`Search to reach the other ${found.length - ROWS}.`)));
    if (found.length === 0) rows.push(el("li", {}, note(query ? "Nothing matches." : "This space has none.")));
    byId("places").replaceChildren(...rows);
  }
}
