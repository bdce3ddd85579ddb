import { boxAround, grow, type Point } from "../geometry/shapes.ts";
import type { EntityRecord } from "../protocol/rows/entities.ts";
import type { InspectedSpace, LiveSnapshot, MapPlace, Overview } from "../protocol/wire/inspector.ts";
import { request } from "./api.ts";
import { Backdrop } from "./backdrop.ts";
import { describeNothing, describePlace, EntityDetails } from "./details.ts";
import { banner, byId, count, el, setText } from "./dom.ts";
import { LiveView } from "./live-view.ts";
import { MapView } from "./map.ts";
import { MemberList } from "./members.ts";
import { PlaceList } from "./place-list.ts";
import { boxOf, placesAt } from "./places.ts";
import type { Gestures } from "./pointer.ts";

const VISIT_METRES = 32;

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
  readonly #placeList = new PlaceList(this.map, (key) => this.#visit(key));
  readonly #members = new MemberList((entity) => this.select(entity));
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
    this.select(this.#pick(at));
  }

  hover(at: Point): string {
    return this.map.entityAt(at) ? "pointer" : "grab";
  }

  select(selected: string | null): void {
    this.map.selected = selected;
    this.#entity = this.map.selectedEntity ? new EntityDetails() : null;
    this.show();
  }

  /** Opens the entity's space, and selects the entity in the middle of the map. */
  async visitEntity({ id, space, body }: EntityRecord): Promise<void> {
    if (space !== this.space) this.#open(space);
    this.select(id);
    // If this fails, the next poll reports it.
    await this.refresh().catch(() => {});
    if (space === this.space) this.map.camera.fit(grow(boxAround(body.slice(0, 2)), VISIT_METRES));
  }

  show(): void {
    const { map } = this;
    map.places = this.editor?.places(map.spaceMap?.places ?? []) ?? [];
    this.#placeList.show();
    const place = map.selectedPlace;
    const editing = this.editor?.panel();
    const panel = this.#entity?.element ?? editing ?? (place ? describePlace(place) : describeNothing());
    if (!panel.isConnected) byId("details").replaceChildren(panel);
  }

  /** Fetches the list of spaces, and the current space's map if it has changed. */
  async refresh(): Promise<void> {
    const { spaces, workshop } = await request<Overview>("overview");
    banner("problem", workshop?.problem ?? null);
    if (!spaces.some(({ name }) => name === this.space)) this.#open(spaces[0]!.name);
    if (JSON.stringify(spaces) !== this.#listed) {
      this.#listed = JSON.stringify(spaces);
      this.#spaces.replaceChildren(...spaces.map(({ name, label }) => el("option", { value: name }, label)));
    }
    this.#spaces.value = this.space;
    await this.#refreshMap();
    if (workshop) await this.editor?.refresh(workshop.problem);
  }

  async #refreshMap(): Promise<void> {
    const { map, space } = this;
    const spaceMap = await request<InspectedSpace | null>("chart", { space, known: map.spaceMap?.version ?? "" });
    if (!spaceMap) return;
    const backdrop = (map.spaceMap?.run === spaceMap.run && map.backdrop) || (await Backdrop.load(spaceMap.template));
    if (space !== this.space) return;
    const first = !map.spaceMap;
    Object.assign(map, { spaceMap, backdrop });
    map.camera.northUp = backdrop.scene.northUp;
    this.show();
    if (first) map.fit();
  }

  /** Fetches a snapshot of the live state within the camera's view. */
  async refreshLive(): Promise<void> {
    const { map, space } = this;
    const { selectedEntity: entity, live } = map;
    if (!map.spaceMap) return;
    const { minX, minY, maxX, maxY } = grow(map.camera.box, 40 / map.camera.scale);
    const snapshot = await request<LiveSnapshot>("look", {
      space,
      box: [minX, minY, maxX, maxY].join(),
      ...(entity && { entity }),
    });
    this.#members.show(snapshot);
    live.update(snapshot, performance.now());
    this.#members.showHandoffs(map.live);
    if (entity === map.selectedEntity) this.#entity?.show(snapshot.chosen);
    const more = snapshot.omitted > 0 ? ` · zoom in for ${snapshot.omitted.toLocaleString("en")} more` : "";
    this.showStatus(`Live · ${count(snapshot.entities.length, "entity", "entities")} in view${more}`, true);
  }

  showStatus(status: string, live: boolean): void {
    setText(byId("status"), status);
    byId("status").classList.toggle("live", live);
  }

  #open(space: string): void {
    this.space = space;
    history.replaceState(null, "", `?${new URLSearchParams({ space })}`);
    Object.assign(this.map, { spaceMap: null, backdrop: null, live: new LiveView() });
    this.select(null);
  }

  /** Returns what a click selects. Where things overlap, repeated clicks cycle through them. */
  #pick(at: Point): string | null {
    const { map } = this;
    const keys = placesAt(map.shownPlaces, at, map.camera.scale).map(({ key }) => key);
    const entity = map.entityAt(at);
    // In edit mode, places come before entities.
    if (entity) keys.splice(map.overlay ? keys.length : 0, 0, entity);
    return keys[(keys.indexOf(map.selected ?? "") + 1) % keys.length] ?? null;
  }

  #visit(key: string): void {
    const { camera } = this.map;
    this.select(key);
    const [box, seen] = [boxOf(this.map.selectedPlace!), camera.box];
    const inSight = box.minX >= seen.minX && box.maxX <= seen.maxX && box.minY >= seen.minY && box.maxY <= seen.maxY;
    if (!inSight) camera.fit(box, camera.scale);
  }
}
