import { between, pick } from "../../base/random.ts";
import type { Admin } from "../../game/admin.ts";
import { nameIn } from "../../protocol/rows/rows.ts";
import type { Finding } from "../audits/convergence.ts";
import { SavedRows } from "../audits/saved-world.ts";
import { simulatedAdmin } from "../simulator/admin.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { game } from "./game.ts";

const SPACING_MS = 1500;
const REPEATS = 3;

/**
 * A web shop that gives users nuggets, and repeats each order as a webhook would. The game's invariant notices a nugget
 * that is given twice, and `findings` one that was confirmed and then lost.
 */
export class GiftShop {
  readonly #cluster: Cluster;
  readonly #confirmed = new Set<string>();

  constructor(cluster: Cluster, forMs: number) {
    const { timeline, random } = cluster;
    const users = cluster.storage.rows.peekAll().flatMap(({ key }) => nameIn(key, "user") ?? []);
    this.#cluster = cluster;
    for (let ms = 0; ms < forMs; ms += SPACING_MS) {
      const user = pick(random, users)!;
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        // An order that fails under a fault has not been confirmed.
        timeline.after(ms + repeat * between(random, 0, SPACING_MS), () =>
          this.#give(user, `gift/${ms}`).catch(() => {}),
        );
      }
    }
  }

  *findings(): Iterable<Finding> {
    const { world } = new SavedRows(this.#cluster);
    const waiting = world.messages("nugget").map(({ payload }) => payload.name);
    const kept = new Set([...waiting, ...world.entities("hero").flatMap(({ state }) => state.nuggets)]);
    for (const name of this.#confirmed) if (!kept.has(name)) yield ["G6", `the admin's message ${name} was lost`];
  }

  async #give(user: string, name: string): Promise<void> {
    // The definition may have changed since the last order.
    const admin: Admin<typeof game> = simulatedAdmin(this.#cluster).admin as never;
    await admin.send(await admin.player(user), "nugget", { name }, { once: name });
    this.#confirmed.add(name);
  }
}
