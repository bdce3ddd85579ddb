import type { Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Socket } from "../../ports/host.ts";
import { PROTOCOL_VERSION, SECTION } from "../../protocol/wire/constants.ts";
import type { PortalWelcome } from "../../protocol/wire/welcome.ts";
import type { KeyedSpot } from "../../space/zones/entrances.ts";
import type { GatewayContext } from "../context.ts";
import type { Interest } from "../interest/interest.ts";
import type { Round } from "../snapshot/round.ts";
import type { Viewing } from "../snapshot/viewers.ts";

/** Well within what a portal will take. */
const BOUNDS = { viewLimit: LIMITS.linkedEntities, viewBytesPerSecond: LIMITS.linkedBytesPerSecond / 8 };

/** Another world's portal, which sees what is really near its spot: never an image, so nothing is passed on. */
export class Spectator {
  /** As that of `Frames`. */
  reset = true;
  readonly viewer: number;
  readonly welcome: PortalWelcome;
  readonly #context: GatewayContext;
  readonly #spot: KeyedSpot & { onlookers: number };
  #interest: Interest;

  constructor(context: GatewayContext, spot: KeyedSpot & { onlookers: number }, owner: Viewing, socket: Socket) {
    const { x, y, z, heading } = spot.marker;
    this.#context = context;
    this.#spot = spot;
    this.viewer = context.viewers.open(owner, socket, () => null);
    this.#interest = context.interests.watch(context.member.rules.atlas.space(spot.space), x, y, spot.radius);
    this.welcome = { protocol: PROTOCOL_VERSION, schema: context.schema, spot: { x, y, z, heading } };
    context.viewers.sights.stand(this.viewer, spot.marker);
    spot.onlookers++;
  }

  write(out: Writer, round: Round): void {
    const { viewer } = this;
    const { interests, viewers } = this.#context;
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
    this.#context.viewers.close(this.viewer);
    this.#context.interests.drop(this.#interest);
  }
}
