import { Allowance } from "../base/allowance.ts";
import { isId } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import type { Node } from "../cluster/node.ts";
import type { Aside } from "../protocol/wire.ts";
import { allowedAvatar, type Profile } from "../world/profiles.ts";

export interface Asker {
  tell(aside: Aside): void;
}

/** Answers clients' questions to the directory, and again whenever an answer changes. */
export class Enquiries {
  readonly #node: Node;
  readonly #asked = new Map<Asker, Set<string>>();
  readonly #askers = new Map<string, Set<Asker>>();
  readonly #owed = new Map<Asker, Set<string>>();
  /** An answer may be a hundred times the size of its question. */
  readonly #allowances = new WeakMap<Asker, Allowance>();

  constructor(node: Node) {
    this.#node = node;
    node.listings.onChange = (id) => {
      for (const asker of this.#askers.get(id) ?? []) file(this.#owed, asker, id);
    };
  }

  ask(asker: Asker, ids: readonly unknown[]): void {
    for (const id of ids) {
      if (!isId(id)) throw new RangeError("only an id has a profile");
      this.#unask(asker, id);
      const asked = file(this.#asked, asker, id);
      file(this.#askers, id, asker);
      file(this.#owed, asker, id);
      if (asked.size > LIMITS.profilesPerClient) this.#unask(asker, asked.values().next().value!);
    }
  }

  forget(asker: Asker): void {
    for (const id of this.#asked.get(asker) ?? []) this.#unask(asker, id);
  }

  pump(): void {
    const { host } = this.#node;
    for (const [asker, owed] of this.#owed) {
      const allowance =
        this.#allowances.get(asker) ?? new Allowance(LIMITS.profilesPerSecond, LIMITS.profilesPerClient);
      this.#allowances.set(asker, allowance);
      const steadyMs = host.steady();
      const ids: string[] = [];
      for (const id of owed) {
        if (!allowance.afford(1, steadyMs)) break;
        ids.push(id);
        unfile(this.#owed, asker, id);
      }
      if (owed.size > 0) host.count("profiles_delayed");
      if (ids.length > 0) asker.tell({ profiles: ids.map((id) => [id, this.#profileOf(id)]) });
    }
  }

  #profileOf(id: string): Profile | null {
    const { listings, rules } = this.#node;
    const listing = listings.directory.get(id);
    return listing
      ? { name: listing.name, avatar: allowedAvatar(listing.avatar, rules.world.setup.avatarHosts) }
      : null;
  }

  #unask(asker: Asker, id: string): void {
    unfile(this.#asked, asker, id);
    unfile(this.#owed, asker, id);
    unfile(this.#askers, id, asker);
  }
}

function file<Key, Item>(sets: Map<Key, Set<Item>>, key: Key, item: Item): Set<Item> {
  const set = (sets.get(key) ?? new Set<Item>()).add(item);
  sets.set(key, set);
  return set;
}

function unfile<Key, Item>(sets: Map<Key, Set<Item>>, key: Key, item: Item): void {
  const set = sets.get(key);
  if (set?.delete(item) && set.size === 0) sets.delete(key);
}
