import type { Catalog } from "../../game/catalog.ts";
import type { News } from "../../protocol/wire/news.ts";
import { type Plain, sameValue } from "../../schema/field.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { Area } from "../../space/zones/area.ts";
import { environmentAt, sceneryOf } from "../../space/zones/environment.ts";
import { ShapeTracker } from "../../space/zones/tracker.ts";
import type { ZoneSnapshot } from "../../space/zones/zone-set.ts";

/**
 * Streams a client its environment. The environment depends only on position, so the gateway works it out without a
 * worker.
 */
export class EnvironmentStream {
  readonly #catalog: Catalog;
  readonly #soundUrl: (url: string) => string;
  #snapshot: ZoneSnapshot | null = null;
  #tracker: ShapeTracker<Area> | null = null;
  #x = 0;
  #y = 0;
  #features: Plain = {};
  #room: Readonly<Plain> | undefined;
  #sounds = new Set<string>();
  #scenery: News["scenery"];
  #grid: Grid | null = null;
  #regionId = "";
  #region: News["region"];

  constructor(catalog: Catalog, soundUrl: (url: string) => string) {
    this.#soundUrl = soundUrl;
    this.#catalog = catalog;
  }

  /** Whether the environment differs from place to place in this space. */
  get varies(): boolean {
    return this.#tracker !== null;
  }

  /** The player's region, if the client does not know it yet. */
  regionNews(grid: Grid, id: string): News["region"] {
    if (grid === this.#grid && id === this.#regionId) return undefined;
    const { name, x, y, size } = grid.region(id);
    // An id holds the key of an instance, which may come from a server field.
    const region = { name: name === id ? id.slice(id.lastIndexOf("@") + 1) : name, x, y, size };
    [this.#grid, this.#regionId] = [grid, id];
    if (grid.lacks(id) && this.#region) return undefined;
    const known = sameValue(region, this.#region);
    this.#region = region;
    return known ? undefined : region;
  }

  /** What has changed since the last call, if anything. */
  update(snapshot: ZoneSnapshot, x: number, y: number, jumped: boolean, room?: Readonly<Plain>): News | null {
    const anew = snapshot !== this.#snapshot || jumped || room !== this.#room;
    this.#room = room;
    if (!anew && !this.#tracker) return null;
    const crossed = anew || this.#tracker?.step(this.#x, this.#y, x, y);
    this.#x = x;
    this.#y = y;
    if (!crossed) return null;
    if (anew) this.#tracker = snapshot.featured.items.length > 0 ? new ShapeTracker(snapshot.featured, x, y) : null;

    const news: News = this.#snapshot ? {} : { first: true };
    const scenery = snapshot === this.#snapshot ? this.#scenery : sceneryOf(snapshot);
    if (!sameValue(scenery, this.#scenery)) news.scenery = scenery;
    const { sounds: heard, ...features } = environmentAt(this.#catalog, snapshot, x, y, room);
    const sounds = heard.map((sound) => ({ ...sound, url: this.#soundUrl(sound.url) }));
    const changed = Object.entries(features).filter(([name, value]) => !sameValue(value, this.#features[name]));
    const urls = new Set(sounds.map(({ url }) => url));
    const started = sounds.filter(({ url }) => !this.#sounds.has(url));
    const stopped = [...this.#sounds].filter((url) => !urls.has(url));
    if (changed.length > 0) news.features = Object.fromEntries(changed);
    if (started.length > 0) news.started = started;
    if (stopped.length > 0) news.stopped = stopped;
    [this.#snapshot, this.#scenery, this.#features, this.#sounds] = [snapshot, scenery, features, urls];
    return Object.keys(news).length > 0 ? news : null;
  }
}
