import { History } from "../feed/history.ts";
import { clientRequestsOf } from "../game/catalog.ts";
import type { Rules } from "../game/rules.ts";
import { grow } from "../geometry/shapes.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import type { Region } from "../region/region.ts";
import { cellKey, eachCell } from "../space/grid/cells.ts";

/** A projectile's step can be this late, after a handoff or a stall. So can a step that meets a moving solid. */
const PROJECTILE_TICKS = 16;
/** Beyond the rewind itself: for the poses before it, and for a rewound projectile that has to cross borders. */
const SPARE_TICKS = 6;

/**
 * Null if the game can make no use of a history. Nothing says beforehand whether a handler will cast a ray, and the
 * first ray must be compensated too, so any game whose players can act keeps one.
 */
export function historyFor({ catalog: { types, tickRate }, atlas }: Rules): History | null {
  const acts = types.some((type) => type.actions.size + clientRequestsOf(type).length > 0);
  const seconds = acts ? Math.max(...Array.from(atlas.spaces.values(), (space) => space.rewindSeconds)) : 0;
  const ticks = Math.max(
    seconds > 0 ? Math.ceil(seconds * tickRate) + SPARE_TICKS : 0,
    types.some(({ movement, solid }) => movement?.shot || solid) ? PROJECTILE_TICKS : 0,
  );
  return ticks > 0 ? new History(ticks) : null;
}

/** A region's next worker may not have watched the entities that its players are aiming at, so it is told their past. */
export function sendPoseHistory(packets: PacketWriter, { context, space, players }: Region, worker: string): void {
  const { replica, rewind } = context;
  if (!rewind || space.rewindSeconds === 0 || players.size === 0) return;
  const keys = new Set<number>();
  for (const { body } of players) {
    const around = grow(
      { minX: body.x, minY: body.y, maxX: body.x, maxY: body.y },
      space.queryRadius + space.strayMetres,
    );
    eachCell(around, space.cellMetres, (column, row) => void keys.add(cellKey(column, row)));
  }
  const rows = [...keys].flatMap((key) => replica.cell(space.name, key)?.rows ?? []);
  packets.post(worker, { kind: "poses", histories: rows.map((row) => rewind.historyOf(replica.table.mirrors[row]!)) });
}
