import { type Id, keyOfService } from "../base/ids.ts";
import { typeNamed } from "../game/catalog.ts";
import type { SpawnOptions } from "../game/handlers/me.ts";
import type { Scope } from "../game/handlers/scope.ts";
import type { Directory } from "../game/profiles.ts";
import { planSpawn } from "../game/spawn.ts";
import { placeEntities } from "../member/populate.ts";
import { newRecord } from "../protocol/rows/entities.ts";
import type { Call } from "../shard/handlers/call.ts";
import { ShardMe } from "../shard/handlers/me.ts";
import type { ServiceEntity } from "./entity.ts";
import { checkAudience, planServiceEvent } from "./events.ts";
import type { ServiceShard } from "./shard.ts";

/** The `me` of a service's handler, without the game's types. */
export class ServiceShardMe extends ShardMe {
  readonly key: string;
  readonly #shard: ServiceShard;
  readonly #call: Call<ServiceEntity>;

  constructor(shard: ServiceShard, call: Call<ServiceEntity>) {
    super(call);
    this.key = keyOfService(this.id);
    this.#shard = shard;
    this.#call = call;
  }

  get directory(): Directory {
    return this.#shard.context.presence.directory;
  }

  emit(name: string, given: unknown = {}): void {
    this.#call.defer(planServiceEvent(this.#shard, this.#call.subject, { kind: "watchers", id: this.id }, name, given));
  }

  emitTo(audience: unknown, name: string, given: unknown = {}): void {
    const service = this.#call.subject;
    if (audience === null) return;
    const to = checkAudience(this.#shard.context.rules.catalog, audience);
    this.#call.defer(planServiceEvent(this.#shard, service, to, name, given));
  }

  /** The entity's row goes to its region in the service's own commit, so it exists if and only if the handler has counted. */
  spawn(name: string, options: SpawnOptions<Scope, string> = {}): Id {
    const [shard, service] = [this.#shard, this.#call.subject];
    const { context } = shard;
    const { rules, mint } = context;
    const { at, state } = planSpawn(rules.atlas, typeNamed(rules.catalog, name), options, rules.atlas.first, "code");
    if (!shard.durable.hasRoom(service)) throw new RangeError("too many rows are already waiting for the store");
    const record = { ...newRecord(mint(name), at, state, null), originator: shard.messages.originatorFor(service) };
    const [changes, region] = [placeEntities(rules, [record], mint), rules.atlas.regionOf(at)!];
    this.#call.deferWrite(() => {
      shard.write(service, changes, () => context.reach(region) && context.tell({ kind: "fetch", region }));
      shard.ownership.hurry();
    });
    return record.id;
  }
}
