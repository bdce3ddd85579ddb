import type { Mirror } from "../../feed/mirror.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import type { SpaceMap } from "../../space/map.ts";
import type { Space } from "../../space/space.ts";
import type { GatewayContext } from "../context.ts";
import type { Interest, Interests } from "../interest/interest.ts";
import type { Ticket } from "../login/login.ts";
import type { OpenPortals } from "../portals/portals.ts";
import type { FrameWriter } from "../snapshot/frame-writer.ts";
import { EnvironmentStream } from "./environment.ts";
import { RoomStream } from "./rooms.ts";
import { soundUrlFor } from "./sound-urls.ts";
import { TerrainStream } from "./terrain.ts";
import { mapVersionOf } from "./versions.ts";
import { WallStream } from "./walls.ts";

/** What follows one player's position: its interest, and the streams of environment, rooms, walls and terrain. */
export class Surroundings {
  readonly environment: EnvironmentStream;
  interest: Interest | null = null;
  readonly #member: MemberContext;
  readonly #interests: Interests;
  readonly #portals: OpenPortals;
  readonly #type: EntityType;
  readonly #frames: FrameWriter;
  /** The space that the client has been told about. */
  #space: string | null = null;
  /** Its map, which `marchland dev` may replace while the player stays. */
  #map: SpaceMap | null = null;
  #roomStream: RoomStream | null = null;
  /** Null unless its client predicts. */
  #wallStream: WallStream | null = null;

  constructor({ member, interests, portals }: GatewayContext, ticket: Ticket, type: EntityType, frames: FrameWriter) {
    this.environment = new EnvironmentStream(member.rules.catalog, (url) =>
      soundUrlFor(member, ticket, this.#space!, url),
    );
    this.#member = member;
    this.#interests = interests;
    this.#portals = portals;
    this.#type = type;
    this.#frames = frames;
  }

  get streamsWalls(): boolean {
    return this.#wallStream !== null;
  }

  dispose(): void {
    if (this.interest) this.#interests.drop(this.interest);
    this.interest = null;
    this.#portals.release(this.#frames.interestSet.portals);
    this.#frames.terrain?.dispose();
  }

  /** Moves the interest, and the portals that it holds open. */
  lookAt(space: string, x: number, y: number): void {
    const interest = this.#interests.follow(this.interest, this.#member.rules.atlas.space(space), x, y);
    if (interest === this.interest) return;
    const { interestSet } = this.#frames;
    const before = interestSet.portals;
    this.interest = interest;
    interestSet.setCells(interest.cells);
    interestSet.portals = this.#portals.hold(interest.space, interest, interest.reach);
    this.#portals.release(before);
  }

  streamWalls(): void {
    this.#wallStream ??= new WallStream();
  }

  /** Updates the streams for the player's position. */
  follow(own: Mirror, jumped: boolean): void {
    const { space, x, y } = own;
    const [frames, environment] = [this.#frames, this.environment];
    const { zoneSets, rules } = this.#member;
    const here = rules.atlas.space(space);
    const map = this.#space === space && this.#map === here.map ? undefined : mapVersionOf(here);
    this.#map = here.map;
    const boundaries = this.#space === space ? undefined : this.#enter(here);
    const rooms = this.#roomStream?.follow(own);
    frames.news = environment.update(zoneSets.get(space).snapshot, x, y, jumped, this.#roomStream?.features);
    const region = environment.regionNews(here.grid, own.region);
    const walls = this.#wallStream?.follow(here, own, rooms !== undefined);
    if (map || region || rooms || walls) frames.news = { map, region, rooms, boundaries, walls, ...frames.news };
    frames.terrain?.follow(x, y);
  }

  /** Returns the boundaries that the client should know of, if there are any. */
  #enter(space: Space): Boundary[] | undefined {
    const { terrains, rules } = this.#member;
    const [terrain, { boundaries }] = [terrains.get(space), space.constraintsOf(this.#type)];
    this.#space = space.name;
    this.#roomStream = space.rooms && new RoomStream(space.rooms, space.roomReach);
    this.#frames.terrain?.dispose();
    this.#frames.terrain = terrain && new TerrainStream(space, terrain, rules.catalog.tickRate);
    return boundaries.length > 0 ? boundaries.map(({ entities: _, ...rest }) => rest) : undefined;
  }
}
