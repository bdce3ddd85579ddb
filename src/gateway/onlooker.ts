import type { Writer } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import type { Socket } from "../ports/host.ts";
import type { PortalWelcome } from "../protocol/welcome.ts";
import { PROTOCOL_VERSION, SECTION } from "../protocol/wire.ts";
import type { KeyedSpot } from "../zones/entrances.ts";
import type { Hall } from "./hall.ts";
import type { Interest } from "./interest.ts";
import type { Round } from "./round.ts";
import type { Viewing } from "./viewers.ts";

/** Well within what a portal will take. */
const BOUNDS = { viewLimit: LIMITS.linkedEntities, viewBytesPerSecond: LIMITS.linkedBytesPerSecond / 8 };

/** Another world's portal, which sees what is really near its spot: never an image, so nothing is passed on. */
export class Onlooker {
  /** As that of `Frames`. */
  reset = true;
  readonly viewer: number;
  readonly welcome: PortalWelcome;
  readonly #hall: Hall;
  readonly #spot: KeyedSpot & { onlookers: number };
  #interest: Interest;

  constructor(hall: Hall, spot: KeyedSpot & { onlookers: number }, owner: Viewing, socket: Socket) {
    const { x, y, z, heading } = spot.marker;
    this.#hall = hall;
    this.#spot = spot;
    this.viewer = hall.viewers.open(owner, socket, () => null);
    this.#interest = hall.interests.watch(hall.node.rules.atlas.space(spot.space), x, y, spot.radius);
    this.welcome = { protocol: PROTOCOL_VERSION, schema: hall.schema, spot: { x, y, z, heading } };
    hall.viewers.sights.stand(this.viewer, spot.marker);
    spot.onlookers++;
  }

  write(out: Writer, round: Round): void {
    const { viewer } = this;
    const { interests, viewers } = this.#hall;
    const { sights } = viewers;
    const reset = this.reset || round.elapsed < 0;
    this.#interest = interests.renew(this.#interest);
    sights.aim(viewer, this.#interest.cells);
    const start = viewers.begin(out, round, viewer, reset);
    if (reset)
      sights.reset(out, round, viewer, this.#interest.space, { ...BOUNDS, viewRadius: this.#spot.radius }, false);
    const sections = (reset ? SECTION.reset : 0) | sights.write(out, round, viewer, -1, true, false);
    viewers.end(out, viewer, start, sections, false);
    this.reset = false;
  }

  dispose(): void {
    this.#spot.onlookers--;
    this.#hall.viewers.close(this.viewer);
    this.#hall.interests.drop(this.#interest);
  }
}
