import type { Id } from "../base/ids.ts";
import type { Aim, Hit, RayOptions } from "../game/acting.ts";
import type { Room } from "../game/generators.ts";
import type { Other, Scope } from "../game/handlers.ts";
import type { SpaceInfo } from "../game/places.ts";
import type { Directory, Profile } from "../game/profiles.ts";
import type { Point } from "../geometry/shapes.ts";
import type { Plain } from "../schema/field.ts";
import type { Zone } from "../space/map.ts";
import { environmentAt } from "../space/zones/environment.ts";
import type { Call } from "./call.ts";
import { pathTo } from "./chase.ts";
import { isRiding } from "./party.ts";
import { near } from "./queries.ts";
import { ray } from "./rays.ts";

/** The half of `Me` that only reads: the entity itself, its surroundings and the queries. */
export class Senses {
  readonly id: Id;
  readonly type: string;
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly heading: number;
  readonly pitch: number;
  readonly roll: number;
  readonly vx: number;
  readonly vy: number;
  readonly vz: number;
  readonly #call: Call;

  constructor(call: Call) {
    const { id, type, body } = call.entity;
    this.id = id;
    this.type = type.name;
    this.x = body.x;
    this.y = body.y;
    this.z = body.z;
    this.heading = body.heading;
    this.pitch = body.pitch;
    this.roll = body.roll;
    this.vx = body.vx;
    this.vy = body.vy;
    this.vz = body.vz;
    this.#call = call;
  }

  get space(): SpaceInfo {
    return this.#call.region.info;
  }

  get zones(): Zone[] {
    return this.space.zonesAt(this.x, this.y);
  }

  get environment(): Plain {
    const {
      site,
      zoneSet,
      space: { rooms },
    } = this.#call.region;
    return environmentAt(site.rules.catalog, zoneSet.plan, this.x, this.y, rooms?.get(rooms.cellAt(this))?.features);
  }

  get room(): Room | null {
    const cell = this.#call.region.space.rooms?.cellAt(this);
    return cell ? this.space.room(cell.x, cell.y, cell.z) : null;
  }

  get userId(): string | null {
    return this.#call.entity.player?.user ?? null;
  }

  get profile(): Profile | null {
    return this.#call.entity.player?.profile ?? null;
  }

  get directory(): Directory {
    return this.#call.region.site.listings.directory;
  }

  get time(): number {
    return this.#call.region.nowMs / 1000;
  }

  get state(): Plain {
    return this.#call.live.workingState();
  }

  random(): number {
    return this.#call.live.region.site.host.random();
  }

  get vehicle(): Id | null {
    const { entity } = this.#call;
    return isRiding(entity) ? entity.where.ride!.on : null;
  }

  get riders(): Id[] {
    return [...this.#call.entity.where.riders];
  }

  /** For the message trigger. */
  visibleState(toOwner: boolean): Plain {
    const { state, type } = this.#call.live.entity;
    const fields = type.fields.slice(0, toOwner ? type.ownCount : type.publicCount);
    return Object.fromEntries(fields.map(({ name }) => [name, state[name]]));
  }

  near(type: string, radius: number): Other<Scope, string>[] {
    return near(this.#call.live.region, this.#call.entity, type, radius, Infinity);
  }

  nearest(type: string, radius: number): Other<Scope, string> | undefined {
    return near(this.#call.live.region, this.#call.entity, type, radius, 1)[0];
  }

  ray(to: Aim, options: RayOptions<string> = {}): Hit<Scope, string> | undefined {
    return ray(this.#call.live.region, this.#call.entity, to, options);
  }

  pathTo(to: Point): Point[] | undefined {
    return pathTo(this.#call.live.region, this.#call.entity, to);
  }
}
