import type { Scope } from "../../game/handlers/scope.ts";
import type { EntityHandlers, Guest, Populating, Setup } from "../../game/setup.ts";
import { locationOf } from "../../protocol/rows/entities.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { game } from "./game.ts";
import { PEN } from "./pen.ts";

type Market<Space extends string, T> = { game: typeof game; space: Space; tasks: T };

export function penHandlers<Space extends string, T extends Scope["tasks"]>(
  setup: Setup<Market<Space, T>, Guest>,
): EntityHandlers[] {
  const ram = setup.entity("ram", {
    // It waits for the fences, which other regions may still be taking from the store.
    start: (me) => me.after(1, "charge"),
    timers: {
      charge: (me) => {
        me.after(0.5 + me.random(), "charge");
        if (me.near("fence", 8).length === 4) me.move({ x: me.random() * 2 - 1, y: me.random() * 2 - 1 });
      },
    },
    lazyTimers: ["charge"],
  });
  const gate = setup.entity("gate", {
    start: (me) => me.every(1.5, "swing"),
    timers: {
      swing: (me) => {
        me.state.shut = !me.state.shut;
        me.face(me.random() * Math.PI);
      },
    },
    lazyTimers: ["swing"],
  });
  return [ram, gate];
}

export function populatePen<Space extends string, T extends Scope["tasks"]>(space: Populating<Market<Space, T>>): void {
  const { x, y, side } = PEN;
  for (const heading of [0, 1, 2, 3].map((quarter) => (quarter * Math.PI) / 2)) {
    space.spawn("fence", {
      at: { x: x + (Math.cos(heading) * side) / 2, y: y + (Math.sin(heading) * side) / 2 },
      heading,
    });
  }
  space.spawn("gate", { at: { x, y } });
  for (const offset of [-1, 1]) space.spawn("ram", { at: { x: x + offset, y: y + offset } });
}

/** Checks on every tick that no ram has left the pen. */
export function watchPen(cluster: Cluster): void {
  cluster.timeline.every(cluster.rules.catalog.tickMs, () => {
    for (const { record } of cluster.residents("ram")) {
      const { x, y } = locationOf(record);
      if (Math.max(Math.abs(x - PEN.x), Math.abs(y - PEN.y)) < PEN.side / 2) continue;
      cluster.journal.violate("solids", `${record.id} has passed through a fence, to (${x}, ${y})`, record.id);
    }
  });
}
