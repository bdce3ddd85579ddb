import type { Atlas } from "../world/atlas.ts";
import type { Peer, Roster } from "./roster.ts";

/** A worker keeps a new region beside its neighbours unless it is this much busier than the least busy, in cores. */
const AFFINITY_LOAD = 0.2;
/** Regions move once the busiest worker has this many times the load of the least busy. */
const UNEVEN = 1.6;

function candidates(roster: Roster): Peer[] {
  const peers = roster.workers.map((worker) => roster.peers.get(worker)!);
  return peers.filter(({ draining }) => !draining).sort((a, b) => a.load - b.load);
}

function neighboursOn(atlas: Atlas, region: string, isThere: (region: string) => boolean): number {
  const { space, square } = atlas.region(region);
  return space.grid.neighbours(square).filter(({ id }) => isThere(id)).length;
}

/** The worker that should take a region which nobody holds. */
export function place(atlas: Atlas, roster: Roster, region: string): string | undefined {
  const peers = candidates(roster);
  if (peers.length < 2) return peers[0]?.address;
  const scored = peers
    .filter(({ load }) => load <= peers[0]!.load + AFFINITY_LOAD)
    .map(({ address }) => {
      return { address, score: neighboursOn(atlas, region, (id) => roster.holders.get(id)?.worker === address) };
    });
  return scored.reduce((best, each) => (each.score > best.score ? each : best)).address;
}

/**
 * Which of its regions a worker should give away, and to whom. Only the busiest gives, never so much that the other
 * would give back, and it peels regions from the side that the other already has.
 */
export function shed(
  atlas: Atlas,
  roster: Roster,
  address: string,
  regions: readonly { readonly id: string; readonly load: number }[],
): { to: string; regions: string[] } | null {
  const peers = candidates(roster);
  const [least, most] = [peers[0], peers.at(-1)];
  if (!least || most?.address !== address || most.load <= least.load * UNEVEN) return null;
  const given = new Set<string>();
  const holderOf = (id: string): string | undefined => (given.has(id) ? least.address : roster.holders.get(id)?.worker);
  const pull = (id: string): number =>
    2 * neighboursOn(atlas, id, (other) => holderOf(other) === least.address) -
    neighboursOn(atlas, id, (other) => holderOf(other) === address);
  const pulls = new Map(regions.map(({ id }) => [id, pull(id)]));
  let spare = (most.load - least.load) / 2;
  for (;;) {
    const fitting = regions.filter(({ id, load }) => !given.has(id) && load <= spare);
    if (fitting.length === 0) return given.size > 0 ? { to: least.address, regions: [...given] } : null;
    const next = fitting.reduce((best, each) => (pulls.get(each.id)! > pulls.get(best.id)! ? each : best));
    given.add(next.id);
    spare -= next.load;
    const { space, square } = atlas.region(next.id);
    for (const { id } of space.grid.neighbours(square)) if (pulls.has(id)) pulls.set(id, pull(id));
  }
}
