import type { Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import { PROTOCOL_VERSION } from "../../protocol/wire/constants.ts";
import type { PortalWelcome } from "../../protocol/wire/welcome.ts";
import type { GatewayContext, SpectatorSpot } from "../context.ts";
import type { Interest } from "../interest/interest.ts";
import { FrameWriter } from "../snapshot/frame-writer.ts";
import type { Round } from "../snapshot/round.ts";

/** These are well below the limits at which the other world would drop the connection. */
const VIEW_LIMITS = { viewLimit: LIMITS.linkedEntities, viewBytesPerSecond: LIMITS.linkedBytesPerSecond / 8 };

/**
 * Another world's portal, connected to this gateway. It sees the entities that are really near its spot, and never an
 * image from one of this world's portals, so images are not passed on from world to world.
 */
export class Spectator {
  readonly frames = new FrameWriter(null, 0);
  readonly welcome: PortalWelcome;
  readonly #context: GatewayContext;
  readonly #spot: SpectatorSpot;
  #interest: Interest;

  constructor(context: GatewayContext, spot: SpectatorSpot) {
    const { x, y, z, heading } = spot.marker;
    const space = context.member.rules.atlas.space(spot.space);
    this.#context = context;
    this.#spot = spot;
    this.#interest = context.interests.watch(space, x, y, spot.radius);
    this.welcome = { protocol: PROTOCOL_VERSION, schema: context.schema, spot: { x, y, z, heading } };
    this.frames.setSpace(space, { ...VIEW_LIMITS, viewRadius: spot.radius });
    this.frames.interestSet.standAt(spot.marker);
    spot.spectators++;
  }

  writeFrame(out: Writer, round: Round): void {
    this.#interest = this.#context.interests.renew(this.#interest);
    this.frames.interestSet.setCells(this.#interest.cells);
    this.frames.write(out, round, -1, true);
  }

  dispose(): void {
    this.#spot.spectators--;
    this.#context.interests.drop(this.#interest);
  }
}
