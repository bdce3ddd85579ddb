import { typeOfId } from "../../base/ids.ts";
import { typeNamed } from "../../game/catalog.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import { Paths } from "../../space/paths/paths.ts";
import type { Finding } from "../audits/convergence.ts";
import type { Sampler } from "../audits/samples.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { type HuntLog, KENNELS } from "./hunt.ts";

const ROUNDING_METRES = 0.01;

/** Checks the built-in game's spawners, projectiles and paths. */
export class HuntAudit {
  readonly #cluster: Cluster;
  readonly #log: HuntLog;
  readonly #spent = new Set<string>();
  /** The hounds that have rows, with their spaces. */
  readonly #stored = new Map<string, string>();
  #revision = 0;

  constructor(cluster: Cluster, sampler: Sampler, log: HuntLog) {
    this.#cluster = cluster;
    this.#log = log;
    cluster.storage.watchers.add(({ changes }) => {
      const hounds = changes.filter(({ key, put }) => key.startsWith(keyOf.entity("hound")) && put !== undefined);
      for (const { key, put } of hounds) {
        if (put) this.#stored.set(key, (put.value as EntityRecord).space);
        else this.#stored.delete(key);
      }
      if (hounds.length > 0) this.#checkCounts(this.#stored);
    });
    sampler.add(({ residents }) => {
      const hounds = residents.filter(({ record }) => typeOfId(record.id) === "hound");
      this.#checkCounts(new Map(hounds.map(({ record }) => [keyOf.entity(record.id), record.space])));
      this.#checkHits();
      this.#checkPaths();
    });
  }

  /** At rest, every spawn point whose region has a player has a hound. */
  *findings(): Iterable<Finding> {
    const { rules } = this.#cluster;
    const players = this.#cluster.residents().filter(({ record }) => record.player);
    for (const space of new Set(players.map(({ record }) => record.space))) {
      const due = rules.spawnPoints.get(rules.atlas.space(space).template)!.filter(({ home }) => {
        return players.some(({ region }) => region === rules.atlas.regionOf({ space, ...home }));
      });
      const alive = [...this.#stored.values()].filter((other) => other === space).length;
      if (alive < due.length) yield ["spawners", `${space} has ${alive} hounds, where ${due.length} are due`, space];
    }
  }

  #checkCounts(hounds: ReadonlyMap<string, string>): void {
    const { journal, rules } = this.#cluster;
    for (const space of new Set(hounds.values())) {
      const [{ count }] = KENNELS[rules.atlas.space(space).template as keyof typeof KENNELS];
      const keys = [...hounds.keys()].filter((key) => hounds.get(key) === space);
      if (keys.length > count) journal.violate("spawners", `${space} has more than ${count} hounds: ${keys}`, space);
    }
  }

  #checkHits(): void {
    const { journal, deploying } = this.#cluster;
    // A deploy may move a wall onto a bolt, and the bolt out of that wall.
    if (deploying || this.#cluster.revision !== this.#revision) this.#log.starts.clear();
    this.#revision = this.#cluster.revision;
    for (const { bolt, target, x, y, distance } of this.#log.hits.splice(0)) {
      const { by, space } = this.#log.shots.get(bolt)!;
      const from = this.#log.starts.get(bolt);
      const complain = (what: string): void => journal.violate("projectiles", `${bolt} ${what}`, bolt);
      if (this.#spent.has(bolt)) complain("hit twice");
      if (target === by) complain("hit its shooter");
      this.#spent.add(bolt);
      // The mine wraps, so a line there is not straight.
      const skipped = !from || space === "mine" ? 0 : Math.hypot(x - from.x, y - from.y) - distance;
      if (Math.abs(skipped) > ROUNDING_METRES) complain(`got ${skipped} m farther than it was swept`);
    }
  }

  /** A worker that has searched before must answer as one that has not. */
  #checkPaths(): void {
    const { journal, rules } = this.#cluster;
    const { obstacles } = rules.atlas.space("mine");
    const { radius } = typeNamed(rules.catalog, "hound");
    const asked = this.#log.paths.splice(0).find(({ path }) => path && path.length > 1);
    if (!asked) return;
    const fresh = new Paths(obstacles).find(asked.from, asked.to, radius);
    if (JSON.stringify(fresh) === JSON.stringify(asked.path)) return;
    journal.violate("paths", `a path depends on what was asked before it: ${JSON.stringify(asked)}`);
  }
}
