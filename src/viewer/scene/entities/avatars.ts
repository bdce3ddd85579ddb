import QuickLRU from "quick-lru";
import { type Matrix4, Mesh, type Object3D, SkinnedMesh } from "three";
import { messageOf } from "../../../base/errors.ts";
import type { Client, Entity } from "../../../client/index.ts";
import type { Policy } from "../../../space/scene.ts";
import { fetchJson } from "../../fetch-json.ts";
import { keepTrying } from "../../retry.ts";
import type { Model } from "./model.ts";

/** Each avatar costs its own draw calls, so in a crowd only this many of the nearest are shown. */
const MAX_SHOWN = 24;
/**
 * Models stay cached after use, so that a player who steps out of view costs no second download. It is more than
 * `MAX_SHOWN`, so that a model is not evicted while it is on screen.
 */
const CACHED_MODELS = 32;
const TIMEOUT_MS = 30_000;

interface Entry {
  readonly loading: AbortController;
  /** Null while the model loads, and permanently if loading fails. */
  model: Model | null;
}

interface Shown {
  readonly model: Model;
  readonly object: Object3D;
}

/** The glTF avatars of players. An avatar is removed in the first frame in which `show` is not called for it. */
export class Avatars {
  readonly #parent: Object3D;
  readonly #client: Client;
  /** By URL. */
  readonly #entries = new QuickLRU<string, Entry>({
    maxSize: CACHED_MODELS,
    onEviction(_url, { loading, model }) {
      loading.abort();
      model?.dispose();
    },
  });
  #previous = new Map<Entity, Shown>();
  #current = new Map<Entity, Shown>();
  #wanted = 0;

  constructor(parent: Object3D, client: Client) {
    this.#parent = parent;
    this.#client = client;
  }

  /** Call it for the nearest players first. Returns false if the default figure must be drawn instead. */
  show(entity: Entity, place: Matrix4, renderOrder: number): boolean {
    const url = entity.player ? this.#client.profile(entity.id)?.avatar : null;
    const model = typeof url === "string" && this.#wanted++ < MAX_SHOWN ? this.#modelAt(url) : null;
    if (!model) return false;
    let shown = this.#previous.get(entity);
    if (shown?.model === model) this.#previous.delete(entity);
    else shown = { model, object: Object.assign(model.copy(), { matrixAutoUpdate: false }) };
    this.#current.set(entity, shown);
    const { object } = shown;
    if (!object.parent) this.#parent.add(object);
    object.matrix.copy(place);
    object.matrixWorldNeedsUpdate = true;
    // Set the order on the meshes only, since three.js sorts by a group's order before any mesh's.
    object.traverse((part) => part instanceof Mesh && Object.assign(part, { renderOrder: renderOrder }));
    return true;
  }

  finishFrame(): void {
    for (const { object } of this.#previous.values()) {
      object.removeFromParent().traverse((part) => part instanceof SkinnedMesh && part.skeleton.dispose());
    }
    [this.#previous, this.#current, this.#wanted] = [this.#current, new Map(), 0];
  }

  #modelAt(url: string): Model | null {
    let entry = this.#entries.get(url);
    if (!entry) {
      entry = this.#load(url);
      this.#entries.set(url, entry);
    }
    return entry.model;
  }

  #load(url: string): Entry {
    const entry: Entry = { loading: new AbortController(), model: null };
    const signal = AbortSignal.any([entry.loading.signal, AbortSignal.timeout(TIMEOUT_MS)]);
    const policy = keepTrying(() => fetchJson<Policy>(this.#client.url, "policy", {}, signal), { signal });
    Promise.all([import("./model.ts"), policy])
      .then(async ([{ loadModel }, { avatarHosts }]) => {
        entry.model = await loadModel(url, avatarHosts, signal);
      })
      .catch((error: unknown) => console.warn(`The avatar ${url} is not shown: ${messageOf(error)}`));
    return entry;
  }
}
