import type { Writer } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import type { PortalWelcome } from "../protocol/welcome.ts";
import { PROTOCOL_VERSION, SECTION } from "../protocol/wire.ts";
import type { KeyedSpot } from "../zones/entrances.ts";
import type { Hall } from "./hall.ts";
import type { Interest } from "./interest.ts";
import type { Round } from "./round.ts";
import { Sight, STIRRED } from "./sight.ts";

/** Well within what a portal will take. */
const BOUNDS = { viewLimit: LIMITS.linkedEntities, viewBytesPerSecond: LIMITS.linkedBytesPerSecond / 8 };

/** Another world's portal, which sees what is really near its spot: never an image, so nothing is passed on. */
export class Onlooker {
  /** As that of `Frames`. */
  reset = true;
  readonly welcome: PortalWelcome;
  readonly #hall: Hall;
  readonly #spot: KeyedSpot & { onlookers: number };
  readonly #sight: Sight;
  #interest: Interest;
  #ticks = 0;

  constructor(hall: Hall, spot: KeyedSpot & { onlookers: number }) {
    const { x, y, z, heading } = spot.marker;
    this.#hall = hall;
    this.#spot = spot;
    this.#sight = new Sight(hall.blocks);
    this.#interest = hall.interests.watch(hall.node.rules.atlas.space(spot.space), x, y, spot.radius);
    this.welcome = { protocol: PROTOCOL_VERSION, schema: hall.schema, spot: { x, y, z, heading } };
    Object.assign(this.#sight.eye, { x, y, z });
    spot.onlookers++;
  }

  write(out: Writer, round: Round): void {
    const [start, sight] = [out.length, this.#sight];
    const reset = this.reset || round.elapsed < 0;
    this.#interest = this.#hall.interests.renew(this.#interest);
    sight.cells = this.#interest.cells;
    this.#ticks += round.elapsed;
    out.u8(0);
    out.uint(reset ? round.tick : this.#ticks);
    if (reset) sight.reset(out, this.#interest.space, { ...BOUNDS, viewRadius: this.#spot.radius }, round.tickRate);
    const sections = (reset ? SECTION.reset : 0) | sight.write(out, round, -1, true, false);
    out.buffer[start] = sections & ~STIRRED;
    if (sections === 0) out.length = start;
    else this.#ticks = 0;
    this.reset = false;
  }

  dispose(): void {
    this.#spot.onlookers--;
    this.#sight.list.dispose();
    this.#hall.interests.drop(this.#interest);
  }
}
