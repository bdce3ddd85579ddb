import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { checkKeys } from "../base/options.ts";
import type { QueryOptions } from "../game/acting.ts";
import { clearanceOf } from "../game/catalog.ts";
import type { Notice } from "../game/environment.ts";
import { checkDirection } from "../game/generators.ts";
import type { Place, RideOptions, SpawnOptions } from "../game/handlers/me.ts";
import type { Scope } from "../game/handlers/scope.ts";
import type { TravelOptions, ZoneOptions } from "../game/places.ts";
import type { Profile } from "../game/profiles.ts";
import { sanitizeName, sanitizeProfile } from "../game/profiles.ts";
import { checkAttitude, checkNotTemplate } from "../game/spawn.ts";
import type { Point, Shape } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { checkWithin } from "../schema/containers.ts";
import type { Call } from "../shard/handlers/call.ts";
import { checkZone } from "../space/options.ts";
import { checkInstanceKey } from "../space/space.ts";
import type { HeightFunction } from "../space/terrain/base-terrain.ts";
import { instanceEntryOf } from "../space/zones/built-in.ts";
import { planTerrainEdit } from "./editing/terrain.ts";
import { planZoneEdit } from "./editing/zones.ts";
import type { RegionEntity } from "./entity.ts";
import { endPushes, planPress, planPush } from "./movement/motion.ts";
import { planEvent } from "./players/events.ts";
import { unwatch, watch } from "./players/watches.ts";
import { checkIsProjectile, launchFrom } from "./projectiles/flight.ts";
import { seenTickOf } from "./queries/as-seen.ts";
import { planChase } from "./queries/paths.ts";
import type { Region } from "./region.ts";
import { startJourney } from "./relocation.ts";
import { Senses } from "./senses.ts";
import { planSpawnBy } from "./spawning/spawn.ts";
import { doorsUnder, openDoor } from "./travel/doors.ts";
import { planStep } from "./travel/room-steps.ts";
import { planRide } from "./vehicles/boarding.ts";
import { dismount } from "./vehicles/dismounting.ts";

/** A handler's `me`, without the game's types. Each method checks its arguments at once, and defers its effect. */
export class RegionMe extends Senses {
  readonly #region: Region;
  readonly #call: Call<RegionEntity>;

  constructor(region: Region, call: Call<RegionEntity>) {
    super(region, call);
    this.#region = region;
    this.#call = call;
  }

  move(input: unknown): void {
    const entity = this.#call.living("move");
    if (!entity.type.movement) throw new InputError(`${this.type} has no movement`);
    const intent = checkWithin(entity.type.input, input, "input");
    this.#call.defer(() => entity.steer(intent));
  }

  press(button: string): void {
    this.#call.defer(planPress(this.#call.living("press"), button));
  }

  push(by: Partial<Position>, seconds: number): void {
    this.#call.defer(planPush(this.#region, this.#call.living("push"), by, seconds));
  }

  chase(to: Point): boolean {
    const { input, found } = planChase(this.#region, this.#call.living("chase"), to);
    this.move(input);
    return found;
  }

  face(heading: number, pitch: number = this.pitch, roll: number = this.roll): void {
    const entity = this.#call.living("face");
    const attitude = checkAttitude({ heading, pitch, roll });
    this.#call.defer(() => {
      const { journey } = entity.where;
      entity.setBody(attitude);
      if (journey) entity.update({ journey: { ...journey, to: { ...journey.to, ...attitude } } });
    });
  }

  travel(place: Place, options: TravelOptions = {}): void {
    const entity = this.#call.living("travel");
    const { atlas } = this.#region.context.rules;
    checkKeys(options, ["instance", "remember"], "the options of a journey");
    const instance = options.instance === undefined ? null : checkInstanceKey(options.instance);
    let to = atlas.locate(place, clearanceOf(entity.type), { space: entity.space, ...entity.body });
    if (instance !== null) {
      to = { ...to, space: atlas.space(to.space).template };
      if (!atlas.space(to.space).isTemplate) throw new InputError(`the space ${quote(to.space)} has no instances`);
    }
    if (entity.where.riders.length === 0) checkNotTemplate(atlas, entity.type, to);
    const remember = options.remember === undefined ? null : Boolean(options.remember);
    if (remember && !entity.player) throw new InputError("only a player has return points");
    this.#call.defer(() => {
      endPushes(entity);
      startJourney(this.#region, entity, to, { instance, remember });
    });
  }

  step(direction: unknown): boolean {
    const go = planStep(this.#region, this.#call.living("step"), checkDirection(direction));
    if (go) this.#call.defer(go);
    return go !== null;
  }

  travelBack(): boolean {
    const entity = this.#call.living("travelBack");
    const to = entity.where.returns.at(-1);
    if (!to) return false;
    this.#call.defer(() => {
      endPushes(entity);
      startJourney(this.#region, entity, to, { remember: false });
    });
    return true;
  }

  useDoor(name?: string): boolean {
    const entity = this.#call.living("useDoor");
    const area = doorsUnder(this.#region, entity).find(({ zone }) => zone.name === (name ?? zone.name));
    if (area?.door) this.#call.defer(() => openDoor(this.#region, entity, area));
    else if (area) this.travel(instanceEntryOf(area.zone));
    return area !== undefined;
  }

  ride(on: unknown, options: RideOptions = {}): void {
    this.#call.defer(planRide(this.#region, this.#call.living("ride"), on, options));
  }

  dismount(): void {
    const entity = this.#call.subject;
    this.#call.defer(() => dismount(this.#region, entity));
  }

  spawn(name: string, options: SpawnOptions<Scope, string> & QueryOptions = {}): Id {
    const parent = this.#call.subject;
    const { id, make } = planSpawnBy(this.#region, parent, name, options);
    const seenTick = seenTickOf(this.#region, this.#call, options.asSeen);
    if (options.asSeen) checkIsProjectile(this.#region, name);
    this.#call.deferWrite(() => {
      const child = make();
      if (child.type.movement?.shot) child.update({ flight: launchFrom(this.#region, parent, seenTick) });
    });
    return id;
  }

  setHeight(where: Shape | Point, height: number | HeightFunction): void {
    this.#call.deferWrite(planTerrainEdit(this.#region, this.#call.subject, where, "set", height));
  }

  addHeight(where: Shape | Point, metres: number | HeightFunction): void {
    this.#call.deferWrite(planTerrainEdit(this.#region, this.#call.subject, where, "add", metres));
  }

  setZone(options: ZoneOptions): void {
    const zone = checkZone(this.#region.context.rules.catalog, options);
    if (zone.name === "") throw new InputError("a zone that is set needs a name");
    this.#call.deferWrite(planZoneEdit(this.#region, this.#call.subject, zone.name, zone));
  }

  removeZone(name: string): void {
    if (typeof name !== "string") throw new InputError(`a zone is removed by its name, not by ${quote(name)}`);
    this.#call.deferWrite(planZoneEdit(this.#region, this.#call.subject, name, null));
  }

  emit(name: string, given: unknown = {}): void {
    this.emitTo(this.id, name, given);
  }

  emitTo(audience: unknown, name: string, given: unknown = {}): void {
    const entity = this.#call.subject;
    if (audience !== null) this.#call.defer(planEvent(this.#region, entity, audience, name, given));
  }

  watch(id: unknown): void {
    watch(this.#call, id);
  }

  unwatch(id: unknown): void {
    unwatch(this.#call, id);
  }

  /** For the message trigger. */
  notify(notice: Omit<Notice, "player">): void {
    const { player } = this.#call.subject;
    const json = JSON.stringify({ ...notice, player: this.id });
    this.#call.defer(() => {
      if (!player?.stored.gateway) return;
      player.pending.notices.push(json);
      player.pending.update = true;
      if (notice.mode === "subject") player.pending.publicNotices.push(json);
    });
  }

  setProfile(given: Partial<Profile>): void {
    const { player } = this.#call.living("setProfile");
    if (!player) throw new InputError("only a player has a profile");
    checkKeys(given, ["name", "avatar"], "a profile");
    if (given.avatar && !sanitizeProfile(given).avatar)
      throw new InputError(`${quote(given.avatar)} is no avatar's URL`);
    const changes = { ...given };
    this.#call.defer(() => {
      player.update({ profile: sanitizeProfile({ ...player.stored.profile, ...changes }) });
      player.presenceDueMs = 0;
    });
  }

  kick(reason: string): void {
    const { player } = this.#call.living("kick");
    if (!player) throw new InputError("only a player can be kicked");
    const kicked = sanitizeName(String(reason), 120);
    this.#call.defer(() => {
      player.update({ kicked });
      player.commands = [];
      player.leaving = player.pending.update = true;
    });
  }
}
