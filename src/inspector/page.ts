import { grow, type Point } from "../geometry/shapes.ts";
import type { Chart, Glance, MapPlace, Overview } from "../protocol/wire/inspector.ts";
import { ask } from "./api.ts";
import { Backdrop } from "./backdrop.ts";
import { describeNothing, describePlace, EntityDetails } from "./details.ts";
import { banner, byId, count, el, say } from "./dom.ts";
import { Finder } from "./finder.ts";
import { Life } from "./life.ts";
import { MapView } from "./map.ts";
import { Members } from "./members.ts";
import { boxOf, placesAt } from "./places.ts";
import type { Gestures } from "./pointer.ts";

/** What the page needs from its editor. */
export interface PageEditor {
  /** Called once a second, if the server allows editing. */
  refresh(problem: string | null): Promise<void>;
  /** Returns the places to show, given those of the running world. */
  places(running: readonly MapPlace[]): readonly MapPlace[];
  /** The editor's side panel, or null outside edit mode. */
  panel(): HTMLElement | null;
}

/** Keeps the map and the panels up to date with the server and the selection. */
export class Page implements Gestures {
  readonly map = new MapView();
  readonly #finder = new Finder(this.map, (key) => this.#visit(key));
  readonly #members = new Members((entity) => this.choose(entity));
  readonly #spaces = byId<HTMLSelectElement>("space");
  #listed = "";
  #entity: EntityDetails | null = null;
  editor: PageEditor | null = null;
  space = new URLSearchParams(location.search).get("space") ?? "";

  constructor() {
    this.#spaces.onchange = (): void => {
      this.#open(this.#spaces.value);
      // If this fails, the next poll reports it.
      this.refresh().catch(() => {});
    };
    this.show();
  }

  drag(): null {
    return null;
  }

  click(at: Point): void {
    this.choose(this.#pick(at));
  }

  hover(at: Point): string {
    return this.map.entityAt(at) ? "pointer" : "grab";
  }

  choose(chosen: string | null): void {
    this.map.chosen = chosen;
    this.#entity = this.map.chosenEntity ? new EntityDetails() : null;
    this.show();
  }

  show(): void {
    const { map } = this;
    map.places = this.editor?.places(map.chart?.places ?? []) ?? [];
    this.#finder.show();
    const place = map.chosenPlace;
    const editing = this.editor?.panel();
    const panel = this.#entity?.element ?? editing ?? (place ? describePlace(place) : describeNothing());
    if (!panel.isConnected) byId("details").replaceChildren(panel);
  }

  /** Fetches the list of spaces, and the current space's map if it has changed. */
  async refresh(): Promise<void> {
    const { spaces, workshop } = await ask<Overview>("overview");
    banner("problem", workshop?.problem ? `The last good world runs on. ${workshop.problem}` : null);
    if (!spaces.some(({ name }) => name === this.space)) this.#open(spaces[0]!.name);
    if (JSON.stringify(spaces) !== this.#listed) {
      this.#listed = JSON.stringify(spaces);
      this.#spaces.replaceChildren(...spaces.map(({ name, label }) => el("option", { value: name }, label)));
    }
    this.#spaces.value = this.space;
    await this.#refreshChart();
    if (workshop) await this.editor?.refresh(workshop.problem);
  }

  async #refreshChart(): Promise<void> {
    const { map, space } = this;
    const chart = await ask<Chart | null>("chart", { space, known: map.chart?.version ?? "" });
    if (!chart) return;
    const backdrop = (map.chart?.run === chart.run && map.backdrop) || (await Backdrop.load(chart.template));
    if (space !== this.space) return;
    const first = !map.chart;
    Object.assign(map, { chart, backdrop });
    map.camera.northUp = backdrop.scene.northUp;
    this.show();
    if (first) map.fit();
  }

  /** Fetches a snapshot of the live state within the camera's view. */
  async look(): Promise<void> {
    const { map, space } = this;
    const { chosenEntity: entity, life } = map;
    if (!map.chart) return;
    const { minX, minY, maxX, maxY } = grow(map.camera.box, 40 / map.camera.scale);
    const glance = await ask<Glance>("look", {
      space,
      box: [minX, minY, maxX, maxY].join(),
      ...(entity && { entity }),
    });
    this.#members.show(glance);
    life.take(glance, performance.now());
    this.#members.showHandoffs(map.life);
    if (entity === map.chosenEntity) this.#entity?.show(glance.chosen);
    const more = glance.omitted > 0 ? ` · zoom in for ${glance.omitted.toLocaleString("en")} more` : "";
    this.tell(`Live · ${count(glance.entities.length, "entity", "entities")} in view${more}`, true);
  }

  tell(status: string, live: boolean): void {
    say(byId("status"), status);
    byId("status").classList.toggle("live", live);
  }

  #open(space: string): void {
    this.space = space;
    history.replaceState(null, "", `?${new URLSearchParams({ space })}`);
    Object.assign(this.map, { chart: null, backdrop: null, life: new Life() });
    this.choose(null);
  }

  /** Returns what a click selects. Where things overlap, repeated clicks cycle through them. */
  #pick(at: Point): string | null {
    const { map } = this;
    const keys = placesAt(map.shownPlaces, at, map.camera.scale).map(({ key }) => key);
    const entity = map.entityAt(at);
    // In edit mode, places come before entities.
    if (entity) keys.splice(map.overlay ? keys.length : 0, 0, entity);
    return keys[(keys.indexOf(map.chosen ?? "") + 1) % keys.length] ?? null;
  }

  #visit(key: string): void {
    const { camera } = this.map;
    this.choose(key);
    const [box, seen] = [boxOf(this.map.chosenPlace!), camera.box];
    const inSight = box.minX >= seen.minX && box.maxX <= seen.maxX && box.minY >= seen.minY && box.maxY <= seen.maxY;
    if (!inSight) camera.fit(box, camera.scale);
  }
}
