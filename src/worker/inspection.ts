import { boxContains, boxesMeet, grow } from "../geometry/shapes.ts";
import type { MemberContext } from "../member/member.ts";
import { compareKeys } from "../ports/store.ts";
import type {
  EntitySummary,
  HandoffSummary,
  InspectionQuery,
  PlayerSummary,
  RegionSummary,
  RoomSummary,
  WorkerSnapshot,
} from "../protocol/cluster/inspection.ts";
import { INSPECTION_LIMITS } from "../protocol/cluster/inspection.ts";
import type { PlayerRecord } from "../protocol/rows/entities.ts";
import type { RegionEntity } from "../region/entity.ts";
import type { Region } from "../region/region.ts";
import type { Plain } from "../schema/field.ts";
import { spaceOfRegion } from "../space/grid/grid.ts";

/** Handoffs are recorded for this long after a query, and are listed for as long. */
const ATTENTION_MS = 2000;
const NAME_LENGTH = 32;

/** What the inspector calls an entity. */
export function displayName(state: Plain, player: Pick<PlayerRecord, "profile"> | null | undefined): string {
  return ((typeof state.name === "string" && state.name) || player?.profile.name || "").slice(0, NAME_LENGTH);
}

function nameOf({ state, player }: RegionEntity): string {
  return displayName(state, player?.stored);
}

function findPlayers(
  regions: readonly Region[],
  { search, after, limit }: NonNullable<InspectionQuery["players"]>,
): PlayerSummary[] {
  const wanted = search.toLowerCase();
  const found: PlayerSummary[] = [];
  for (const region of regions) {
    for (const entity of region.entities.values()) {
      const user = entity.player?.stored.user;
      if (user === undefined || compareKeys(user, after) <= 0) continue;
      const player = { id: entity.id, user, name: nameOf(entity) };
      if (Object.values(player).some((text) => text.toLowerCase().includes(wanted))) found.push(player);
    }
  }
  return found.sort((a, b) => compareKeys(a.user, b.user)).slice(0, limit);
}

/** A worker's answers to the inspector. It only reads, so looking keeps no region awake. */
export class Inspection {
  readonly #member: MemberContext;
  #handoffs: HandoffSummary[] = [];
  #lookedMs: number | null = null;

  constructor(member: MemberContext) {
    this.#member = member;
  }

  handedOff(entity: RegionEntity, from: string, to: string): void {
    if (this.#lookedMs === null) return;
    const { host, address, membership } = this.#member;
    if (host.steady() - this.#lookedMs > ATTENTION_MS) {
      [this.#lookedMs, this.#handoffs] = [null, []];
      return;
    }
    const { id, generation, hop, body } = entity;
    const way = { from, to, fromWorker: address, toWorker: membership.holders.get(to)?.worker ?? null };
    this.#handoffs.push({
      key: `${id}/${generation}/${hop}`,
      id,
      name: nameOf(entity),
      ms: host.now(),
      x: body.x,
      y: body.y,
      ...way,
    });
    if (this.#handoffs.length > INSPECTION_LIMITS.handoffs) this.#handoffs.shift();
  }

  snapshot({ space, box, entity, players }: InspectionQuery, open: readonly Region[]): WorkerSnapshot {
    const { host, address: worker } = this.#member;
    const nowMs = host.now();
    this.#lookedMs = host.steady();
    const seen = open.filter((region) => region.space.name === space && boxesMeet(region.stray, box));
    let omitted = 0;
    const add = <T>(list: T[], most: number, make: () => T): void => {
      if (list.length < most) list.push(make());
      else omitted++;
    };

    const [regions, entities, rooms]: [RegionSummary[], EntitySummary[], RoomSummary[]] = [[], [], []];
    const note = (each: RegionEntity): void => {
      const { x, y, heading } = each.body;
      if (!boxContains(box, x, y)) return;
      add(
        entities,
        INSPECTION_LIMITS.entities,
        (): EntitySummary => [each.id, x, y, heading, nameOf(each), !!each.player],
      );
    };
    // Players come first, so that a crowd of other things cannot hide them.
    for (const region of seen) for (const each of region.entities.values()) if (each.player) note(each);
    for (const region of seen) {
      const { id, square, load, running } = region;
      const counts = { load, running, entities: region.entities.size };
      add(regions, INSPECTION_LIMITS.regions, () => ({ id, name: square.name, box: square.box, worker, ...counts }));
      for (const each of region.entities.values()) if (!each.player) note(each);
      for (const { blueprint } of region.rooms?.live.values() ?? []) {
        const { x, y, z, biome } = blueprint;
        const { size } = region.space.rooms!;
        if (boxContains(grow(box, size), x * size, y * size)) {
          add(rooms, INSPECTION_LIMITS.rooms, (): RoomSummary => [x, y, z, biome]);
        }
      }
    }

    this.#handoffs = this.#handoffs.filter(({ ms }) => Math.abs(nowMs - ms) <= ATTENTION_MS);
    const handoffs = this.#handoffs.filter(({ from, to }) => [from, to].some((id) => spaceOfRegion(id) === space));
    const home = entity === null ? undefined : open.find((region) => region.entities.has(entity));
    const chosen = home ? { region: home.id, worker, record: home.entities.get(entity!)!.record() } : null;
    const awake = new Set(open.flatMap((region) => (region.space.key === null ? [] : region.space.name)));
    const instances = [...awake].slice(0, INSPECTION_LIMITS.instances);
    return {
      regions,
      entities,
      rooms,
      handoffs,
      players: players ? findPlayers(open, players) : [],
      instances,
      omitted,
      chosen,
    };
  }
}
