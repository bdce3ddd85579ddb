import { serviceShardNumber } from "../protocol/rows/services.ts";
import type { Atlas } from "../space/atlas.ts";
import type { KnownMember, Membership } from "./membership.ts";

/**
 * A new region goes to the worker that holds its neighbours, unless that worker's load exceeds the lowest load by more
 * than this many cores.
 */
const AFFINITY_LOAD = 0.2;
/** Regions move once the busiest worker has this many times the load of the least busy. */
const IMBALANCE_RATIO = 1.6;

interface RegionLoad {
  readonly id: string;
  readonly load: number;
}

function candidates(membership: Membership): KnownMember[] {
  const peers = membership.workers.map((worker) => membership.peers.get(worker)!);
  return peers.filter(({ draining }) => !draining).sort((a, b) => a.load - b.load);
}

function neighboursOf(atlas: Atlas, region: string): string[] {
  if (serviceShardNumber(region) !== null) return [];
  const { space, square } = atlas.region(region);
  return space.grid.neighbours(square).map(({ id }) => id);
}

/** The worker that should take a region which nobody holds. */
export function place(atlas: Atlas, membership: Membership, region: string): string | undefined {
  const peers = candidates(membership);
  if (peers.length < 2) return peers[0]?.address;
  const holders = neighboursOf(atlas, region).map((id) => membership.holders.get(id)?.worker);
  const spare = peers.filter(({ load }) => load <= peers[0]!.load + AFFINITY_LOAD);
  // Shards of services often wake together, before any load shows, so they are dealt out by number.
  const number = serviceShardNumber(region);
  if (number !== null) return spare.map(({ address }) => address).sort()[number % spare.length];
  const scored = spare.map(({ address }) => ({
    address,
    score: holders.filter((holder) => holder === address).length,
  }));
  return scored.reduce((best, each) => (each.score > best.score ? each : best)).address;
}

/**
 * Chooses the regions that a worker should give away, and the worker that should get them. Only the busiest worker
 * gives, and never so much that the receiver would give some back. It prefers regions next to those that the receiver
 * already holds: both workers must mirror everything near the border between them, so that border should be short.
 */
export function shed(
  atlas: Atlas,
  membership: Membership,
  address: string,
  regions: readonly RegionLoad[],
): { to: string; regions: string[] } | null {
  const peers = candidates(membership);
  const [least, most] = [peers[0], peers.at(-1)];
  if (!least || most?.address !== address || most.load <= least.load * IMBALANCE_RATIO) return null;
  const given = new Set<string>();
  const holderOf = (id: string): string | undefined =>
    given.has(id) ? least.address : membership.holders.get(id)?.worker;
  const neighbours = new Map(regions.map(({ id }) => [id, neighboursOf(atlas, id)]));
  const affinity = (id: string): number =>
    neighbours
      .get(id)!
      .map(holderOf)
      .reduce((sum, holder) => sum + (holder === least.address ? 2 : holder === address ? -1 : 0), 0);
  const affinities = new Map(regions.map(({ id }) => [id, affinity(id)]));
  const left = connectedGroups(regions, neighbours).flatMap((group) => sortAlongLongerSide(atlas, group));
  const fair = (most.load - least.load) / 2;
  let spare = fair;
  while (left.length > 0) {
    const next = left.reduce((best, each) => (affinities.get(each.id)! > affinities.get(best.id)! ? each : best));
    left.splice(left.indexOf(next), 1);
    if (next.load > spare) {
      // Using up the rest of the budget on any region that is light enough would leave isolated regions.
      if (spare < fair / 8) break;
      continue;
    }
    given.add(next.id);
    spare -= next.load;
    for (const id of neighbours.get(next.id)!) if (affinities.has(id)) affinities.set(id, affinity(id));
  }
  return given.size > 0 ? { to: least.address, regions: [...given] } : null;
}

/** Splits the regions into groups that are connected. */
function connectedGroups(
  regions: readonly RegionLoad[],
  neighbours: ReadonlyMap<string, readonly string[]>,
): RegionLoad[][] {
  const left = new Map(regions.map((region) => [region.id, region]));
  const groups: RegionLoad[][] = [];
  for (const first of left.values()) {
    const group = [first];
    groups.push(group);
    left.delete(first.id);
    for (const { id } of group) {
      for (const next of neighbours.get(id)!) {
        if (left.has(next)) group.push(left.get(next)!);
        left.delete(next);
      }
    }
  }
  return groups;
}

/**
 * Sorts regions along the longer side of the area that they cover, so that giving them away in this order makes a
 * short, straight border.
 */
function sortAlongLongerSide(atlas: Atlas, regions: readonly RegionLoad[]): RegionLoad[] {
  // A shard of services is a group by itself, and has no square.
  if (regions.length === 1) return [...regions];
  const placed = regions.map((region) => ({ region, square: atlas.region(region.id).square }));
  const count = (axis: "x" | "y"): number => new Set(placed.map(({ square }) => square[axis])).size;
  const [along, across] = count("x") >= count("y") ? (["x", "y"] as const) : (["y", "x"] as const);
  placed.sort(({ square: a }, { square: b }) => a[along] - b[along] || a[across] - b[across]);
  return placed.map(({ region }) => region);
}
