import type { Id } from "../base/ids.ts";
import { checkKeys } from "../base/options.ts";
import type { Aim, Hit, QueryOptions, RayOptions } from "../game/acting.ts";
import type { Room } from "../game/generators.ts";
import type { Other } from "../game/handlers/me.ts";
import type { Scope } from "../game/handlers/scope.ts";
import type { SpaceInfo } from "../game/places.ts";
import type { Directory, Profile } from "../game/profiles.ts";
import { isMuted, type VoiceGroup } from "../game/voice.ts";
import type { Point } from "../geometry/shapes.ts";
import type { Plain } from "../schema/field.ts";
import type { Call } from "../shard/handlers/call.ts";
import { ShardMe } from "../shard/handlers/me.ts";
import type { Zone } from "../space/map.ts";
import { voiceGroupOf, voicePlaceAt } from "../space/voice/places.ts";
import { environmentAt } from "../space/zones/environment.ts";
import type { RegionEntity } from "./entity.ts";
import { isRiding, ridersHere } from "./mount-groups.ts";
import { seenTickOf } from "./queries/as-seen.ts";
import { near, nearest } from "./queries/near.ts";
import { pathTo } from "./queries/paths.ts";
import { ray } from "./queries/rays.ts";
import type { Region } from "./region.ts";
import { doorsUnder } from "./travel/doors.ts";

/** The part of a region's `me` that only reads: the entity's pose, its surroundings, and the queries. */
export class Senses extends ShardMe {
  // Declared only, so that each is written once: a `me` is made for every call of a handler.
  declare readonly x: number;
  declare readonly y: number;
  declare readonly z: number;
  declare readonly heading: number;
  declare readonly pitch: number;
  declare readonly roll: number;
  declare readonly vx: number;
  declare readonly vy: number;
  declare readonly vz: number;
  readonly #region: Region;
  readonly #call: Call<RegionEntity>;

  constructor(region: Region, call: Call<RegionEntity>) {
    super(call);
    const { body } = call.entity;
    this.#region = region;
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
    return this.#region.solids?.infoFor(this.#call.entity) ?? this.#region.info;
  }

  get zones(): Zone[] {
    return this.space.zonesAt(this.x, this.y);
  }

  get environment(): Plain {
    const {
      context,
      zoneSet,
      space: { rooms },
    } = this.#region;
    return environmentAt(
      context.rules.catalog,
      zoneSet.snapshot,
      this.x,
      this.y,
      rooms?.get(rooms.cellAt(this))?.features,
    );
  }

  get voiceGroup(): VoiceGroup | null {
    const { context, zoneSet, space } = this.#region;
    const place = space.voice && voicePlaceAt(space, zoneSet.snapshot, this);
    const muted = isMuted(context.rules.world.behaviours.get(this.#call.entity.type.name)?.voice, this);
    return place && voiceGroupOf(space, place, muted, context.host);
  }

  get room(): Room | null {
    const cell = this.#region.space.rooms?.cellAt(this);
    return cell ? this.space.room(cell.x, cell.y, cell.z) : null;
  }

  get userId(): string | null {
    return this.#call.entity.player?.stored.user ?? null;
  }

  get profile(): Profile | null {
    return this.#call.entity.player?.stored.profile ?? null;
  }

  get directory(): Directory {
    return this.#region.context.presence.directory;
  }

  get vehicle(): Id | null {
    const { entity } = this.#call;
    return isRiding(entity) ? entity.where.ride!.on : null;
  }

  get riders(): Id[] {
    return [...this.#call.entity.where.riders];
  }

  get driver(): Id | null {
    return ridersHere(this.#region, this.#call.entity).find(({ where }) => where.ride!.steer)?.id ?? null;
  }

  get door(): string | null {
    return doorsUnder(this.#region, this.#call.entity).find(({ door }) => !door?.portal)?.zone.name ?? null;
  }

  /** For the message trigger. */
  visibleState(toOwner: boolean): Plain {
    const { state, type } = this.#call.subject;
    const fields = type.fields.slice(0, toOwner ? type.ownCount : type.publicCount);
    return Object.fromEntries(fields.map(({ name }) => [name, state[name]]));
  }

  near(type: string, radius: number, options?: QueryOptions): Other<Scope, string>[] {
    return near(this.#region, this.#call.subject, type, radius, this.#seenTick(options));
  }

  nearest(type: string, radius: number, options?: QueryOptions): Other<Scope, string> | undefined {
    return nearest(this.#region, this.#call.subject, type, radius, this.#seenTick(options));
  }

  ray(to: Aim, options: RayOptions<string> = {}): Hit<Scope, string> | undefined {
    return ray(this.#region, this.#call, to, options);
  }

  pathTo(to: Point): Point[] | undefined {
    return pathTo(this.#region, this.#call.subject, to);
  }

  #seenTick(options: QueryOptions | undefined): number | null {
    if (options === undefined) return null;
    checkKeys(options, ["asSeen"], "the options of a query");
    return seenTickOf(this.#region, this.#call, options.asSeen);
  }
}
