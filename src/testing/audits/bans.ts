import { between, pick } from "../../base/random.ts";
import type { Admin } from "../../game/admin.ts";
import { keyOf, nameIn } from "../../protocol/rows/rows.ts";
import { charactersOf, type UserRecord } from "../../protocol/rows/users.ts";
import { isInWorld } from "../../server/admin/users.ts";
import { simulatedAdmin } from "../simulator/admin.ts";
import type { Cluster } from "../simulator/cluster.ts";

const MOST_BAN_MS = 3000;
const RETRY_MS = 500;

/** Bans users for a while, and checks after each commit that nobody whose ban has been confirmed is in the world. */
export class BanAudit {
  readonly #cluster: Cluster;
  readonly #users: readonly string[];
  /** Those who are between the call of `ban` and the end of `unban`. */
  readonly #chosen = new Set<string>();
  readonly #confirmed = new Set<string>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#users = cluster.storage.rows.peekAll().flatMap(({ key }) => nameIn(key, "user") ?? []);
    cluster.storage.watchers.add(() => this.#check());
  }

  async banSomebody(): Promise<void> {
    const { random, timeline } = this.#cluster;
    const user = pick(random, this.#users)!;
    if (this.#chosen.has(user)) return;
    this.#chosen.add(user);
    // A ban that fails under a fault promises nothing, but may have been stored.
    await this.#admin.ban(user).then(
      () => this.#confirmed.add(user),
      () => {},
    );
    this.#check();
    timeline.after(between(random, 0, MOST_BAN_MS), () => this.#unban(user));
  }

  #unban(user: string): void {
    this.#confirmed.delete(user);
    this.#admin.unban(user).then(
      () => this.#chosen.delete(user),
      () => this.#cluster.timeline.after(RETRY_MS, () => this.#unban(user)),
    );
  }

  /** The definition may have changed since the last call. */
  get #admin(): Admin {
    return simulatedAdmin(this.#cluster).admin;
  }

  #check(): void {
    const { storage, journal } = this.#cluster;
    for (const user of this.#confirmed) {
      for (const { id } of charactersOf(storage.rows.peek(keyOf.user(user))!.value as UserRecord)) {
        if (isInWorld(storage.rows.peek(keyOf.entity(id))))
          journal.violate("bans", `${id} is in the world while its user is banned`, id);
      }
    }
  }
}
