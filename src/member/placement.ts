import type { Atlas } from "../space/atlas.ts";
import type { KnownMember, Membership } from "./membership.ts";

/** A worker keeps a new region beside its neighbours unless it is this much busier than the least busy, in cores. */
const AFFINITY_LOAD = 0.2;
/** Regions move once the busiest worker has this many times the load of the least busy. */
const UNEVEN = 1.6;

interface Burden {
  readonly id: string;
  readonly load: number;
}

function candidates(membership: Membership): KnownMember[] {
  const peers = membership.workers.map((worker) => membership.peers.get(worker)!);
  return peers.filter(({ draining }) => !draining).sort((a, b) => a.load - b.load);
}

function neighboursOf(atlas: Atlas, region: string): string[] {
  const { space, square } = atlas.region(region);
  return space.grid.neighbours(square).map(({ id }) => id);
}

/** The worker that should take a region which nobody holds. */
export function place(atlas: Atlas, membership: Membership, region: string): string | undefined {
  const peers = candidates(membership);
  if (peers.length < 2) return peers[0]?.address;
  const holders = neighboursOf(atlas, region).map((id) => membership.holders.get(id)?.worker);
  const scored = peers
    .filter(({ load }) => load <= peers[0]!.load + AFFINITY_LOAD)
    .map(({ address }) => ({ address, score: holders.filter((holder) => holder === address).length }));
  return scored.reduce((best, each) => (each.score > best.score ? each : best)).address;
}

/**
 * Which of its regions a worker should give away, and to whom. Only the busiest gives, never so much that the other
 * would give back, and it peels regions from the side that the other already has. Both must mirror all that is near
 * the border between them, so it is kept short.
 */
export function shed(
  atlas: Atlas,
  membership: Membership,
  address: string,
  regions: readonly Burden[],
): { to: string; regions: string[] } | null {
  const peers = candidates(membership);
  const [least, most] = [peers[0], peers.at(-1)];
  if (!least || most?.address !== address || most.load <= least.load * UNEVEN) return null;
  const given = new Set<string>();
  const holderOf = (id: string): string | undefined =>
    given.has(id) ? least.address : membership.holders.get(id)?.worker;
  const neighbours = new Map(regions.map(({ id }) => [id, neighboursOf(atlas, id)]));
  const pull = (id: string): number =>
    neighbours
      .get(id)!
      .map(holderOf)
      .reduce((sum, holder) => sum + (holder === least.address ? 2 : holder === address ? -1 : 0), 0);
  const pulls = new Map(regions.map(({ id }) => [id, pull(id)]));
  const left = patchesOf(regions, neighbours).flatMap((patch) => lengthwise(atlas, patch));
  const fair = (most.load - least.load) / 2;
  let spare = fair;
  while (left.length > 0) {
    const next = left.reduce((best, each) => (pulls.get(each.id)! > pulls.get(best.id)! ? each : best));
    left.splice(left.indexOf(next), 1);
    if (next.load > spare) {
      // Filling the last of it with whatever is light enough would leave islands.
      if (spare < fair / 8) break;
      continue;
    }
    given.add(next.id);
    spare -= next.load;
    for (const id of neighbours.get(next.id)!) if (pulls.has(id)) pulls.set(id, pull(id));
  }
  return given.size > 0 ? { to: least.address, regions: [...given] } : null;
}

/** Groups the regions that touch. */
function patchesOf(regions: readonly Burden[], neighbours: ReadonlyMap<string, readonly string[]>): Burden[][] {
  const left = new Map(regions.map((region) => [region.id, region]));
  const patches: Burden[][] = [];
  for (const first of left.values()) {
    const patch = [first];
    patches.push(patch);
    left.delete(first.id);
    for (const { id } of patch) {
      for (const next of neighbours.get(id)!) {
        if (left.has(next)) patch.push(left.get(next)!);
        left.delete(next);
      }
    }
  }
  return patches;
}

/** Sorts regions along the longer side of the ground that they cover, so that peeling in this order cuts straight across. */
function lengthwise(atlas: Atlas, regions: readonly Burden[]): Burden[] {
  const placed = regions.map((region) => ({ region, square: atlas.region(region.id).square }));
  const count = (axis: "x" | "y"): number => new Set(placed.map(({ square }) => square[axis])).size;
  const [along, across] = count("x") >= count("y") ? (["x", "y"] as const) : (["y", "x"] as const);
  placed.sort(({ square: a }, { square: b }) => a[along] - b[along] || a[across] - b[across]);
  return placed.map(({ region }) => region);
}
