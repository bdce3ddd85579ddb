import { InputError, quote } from "../base/errors.ts";
import { type Id, isId, nobodyOf } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { checkKeys, checkRange, choices } from "../base/options.ts";
import {
  type Catalog,
  clearanceOf,
  type EntityType,
  type Payload,
  type PayloadGroup,
  typeOfEntity,
} from "../game/catalog.ts";
import type { Notice } from "../game/environment.ts";
import { checkDirection } from "../game/generators.ts";
import type { Place, RideOptions, Scope, SpawnOptions } from "../game/handlers.ts";
import type { TravelOptions, ZoneOptions } from "../game/places.ts";
import { type Profile, tidyName, tidyProfile } from "../game/profiles.ts";
import { checkAttitude, checkNotTemplate } from "../game/spawn.ts";
import type { Point, Shape } from "../geometry/shapes.ts";
import { checkWithin } from "../schema/containers.ts";
import type { Codec, Plain } from "../schema/field.ts";
import { checkZone } from "../space/furnish.ts";
import { checkInstanceKey } from "../space/space.ts";
import type { HeightFunction } from "../space/terrain/relief.ts";
import { planRide } from "./boarding.ts";
import type { Call } from "./call.ts";
import { planChase } from "./chase.ts";
import { planChild } from "./children.ts";
import { openDoor } from "./doors.ts";
import { planEvent } from "./events.ts";
import { setOut } from "./journeys.ts";
import { dismount } from "./party.ts";
import { Senses } from "./senses.ts";
import { planStep } from "./steps.ts";
import { planTerrainEdit } from "./terrain-edits.ts";
import { planZoneEdit } from "./zone-edits.ts";

/** `Me`, without the game's types: what a handler can do, on top of what it can read. */
export class LiveMe extends Senses {
  readonly #call: Call;

  constructor(call: Call) {
    super(call);
    this.#call = call;
  }

  setProfile(given: Partial<Profile>): void {
    const { entity, region } = this.#call.live;
    const { player } = entity;
    if (!player) throw new InputError("only a player has a profile");
    checkKeys(given, ["name", "avatar"], "a profile");
    if (given.avatar && !tidyProfile(given).avatar) throw new InputError(`${quote(given.avatar)} is no avatar's URL`);
    const news = { ...given };
    this.#call.defer(() => {
      Object.assign(player, { profile: tidyProfile({ ...player.profile, ...news }), listAtMs: 0 });
      region.touch(entity);
    });
  }

  move(input: unknown): void {
    const { entity } = this.#call.live;
    if (!entity.type.movement) throw new InputError(`${this.type} has no movement`);
    const intent = checkWithin(entity.type.input, input, "input");
    this.#call.defer(() => Object.assign(entity, { input: intent, stale: true }));
  }

  chase(to: Point): boolean {
    const { input, found } = planChase(this.#call.live.region, this.#call.entity, to);
    this.move(input);
    return found;
  }

  face(heading: number, pitch: number = this.pitch, roll: number = this.roll): void {
    const { entity } = this.#call.live;
    const attitude = checkAttitude({ heading, pitch, roll });
    this.#call.defer(() => {
      Object.assign(entity.body, attitude);
      const { journey } = entity.where;
      if (journey) entity.update({ journey: { ...journey, to: { ...journey.to, ...attitude } } });
      entity.moved = entity.stale = true;
    });
  }

  travel(place: Place, options: TravelOptions = {}): void {
    const { entity, region } = this.#call.live;
    const { atlas } = region.site.rules;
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
    this.#call.defer(() => setOut(region, entity, to, { instance, remember }));
  }

  step(direction: unknown): boolean {
    const { entity, region } = this.#call.live;
    const go = planStep(region, entity, checkDirection(direction));
    if (go) this.#call.defer(go);
    return go !== null;
  }

  travelBack(): boolean {
    const { entity, region } = this.#call.live;
    const to = entity.where.returns.at(-1);
    if (to) this.#call.defer(() => setOut(region, entity, to, { remember: false }));
    return to !== undefined;
  }

  useDoor(name?: string): boolean {
    const { entity, region } = this.#call.live;
    const here = region.zoneSet.plan.watchedBy(entity.type).at(this.x, this.y);
    const door = here.find(({ door, zone }) => door && zone.name === (name ?? zone.name));
    if (door) this.#call.defer(() => openDoor(region, entity, door));
    return door !== undefined;
  }

  ride(on: unknown, options: RideOptions = {}): void {
    const { entity, region } = this.#call.live;
    this.#call.defer(planRide(region, entity, on, options));
  }

  dismount(): void {
    const { entity, region } = this.#call.live;
    this.#call.defer(() => dismount(region, entity));
  }

  setHeight(where: Shape | Point, height: number | HeightFunction): void {
    const { entity, region } = this.#call.live;
    this.#call.store(planTerrainEdit(region, entity, where, "set", height));
  }

  addHeight(where: Shape | Point, metres: number | HeightFunction): void {
    const { entity, region } = this.#call.live;
    this.#call.store(planTerrainEdit(region, entity, where, "add", metres));
  }

  setZone(options: ZoneOptions): void {
    const { entity, region } = this.#call.live;
    const zone = checkZone(region.site.rules.catalog, options);
    if (zone.name === "") throw new InputError("a zone that is set needs a name");
    this.#call.store(planZoneEdit(region, entity, zone.name, zone));
  }

  removeZone(name: string): void {
    const { entity, region } = this.#call.live;
    if (typeof name !== "string") throw new InputError(`a zone is removed by its name, not by ${quote(name)}`);
    this.#call.store(planZoneEdit(region, entity, name, null));
  }

  /** For the message trigger. */
  notify(notice: Omit<Notice, "player">): void {
    const { player } = this.#call.live.entity;
    const json = JSON.stringify({ ...notice, player: this.id });
    this.#call.defer(() => {
      if (!player?.gateway) return;
      player.notices.push(json);
      player.reportDue = true;
      if (notice.mode === "subject") player.publicNotices = [...(player.publicNotices ?? []), json];
    });
  }

  after(seconds: number, name: string, given: unknown = {}): void {
    const { entity, region } = this.#call.live;
    const payload = checkWithin(payloadOf(entity.type, "timers", name).codec, given, name);
    const dueMs = this.#call.dueMsAfter(checkRange(seconds, 0, 1e10, "a timer's seconds"), name);
    if (region.timerCount >= LIMITS.timersPerRegion && !entity.timers.some((timer) => timer.name === name)) {
      throw new RangeError(`there is no room for the timer ${name}: ${LIMITS.timersPerRegion} are set around here`);
    }
    this.cancel(name);
    this.#call.defer(() => entity.schedule([...entity.timers, { name, dueMs, payload }], entity.tasks));
  }

  cancel(name: string): void {
    const { entity, region } = this.#call.live;
    payloadOf(entity.type, "timers", name);
    this.#call.defer(() => {
      const others = entity.timers.filter((timer) => timer.name !== name);
      entity.schedule(others, entity.tasks);
      region.touch(entity);
    });
  }

  send(target: unknown, name: string, given: unknown = {}): void {
    const call = this.#call.live;
    const { entity, region } = call;
    const to = target === null ? nobodyTaking(region.site.rules.catalog, name, given) : target;
    if (to === null) return;
    const type = isId(to) && typeOfEntity(region.site.rules.catalog, to);
    if (!isId(to) || !type) throw new InputError(`a message must go to an entity's id, not ${quote(to)}`);
    const durable = type.durable.has(name);
    const payload = checkWithin(payloadOf(type, durable ? "durable" : "messages", name).codec, given, name);
    if (!durable) this.#call.defer(() => region.letters.send(to, name, payload));
    else if (region.mail.hasRoom(entity))
      this.#call.store(() => region.mail.send(entity, to, name, payload, call.despawning));
    else throw new RangeError(`${LIMITS.durablePerRegion} durable messages and rows are already waiting for the store`);
  }

  emit(name: string, given: unknown = {}): void {
    this.emitTo(this.id, name, given);
  }

  emitTo(audience: unknown, name: string, given: unknown = {}): void {
    const { entity, region } = this.#call.live;
    if (audience !== null) this.#call.defer(planEvent(region, entity, audience, name, given));
  }

  kick(reason: string): void {
    const { player } = this.#call.live.entity;
    if (!player) throw new InputError("only a player can be kicked");
    const kicked = tidyName(String(reason), 120);
    this.#call.defer(() => Object.assign(player, { kicked, leaving: true, reportDue: true, commands: [] }));
  }

  task(name: string, given?: unknown): void {
    const { entity, region } = this.#call.live;
    const tasks = region.site.rules.world.setup.tasks ?? {};
    if (!Object.hasOwn(tasks, name)) {
      throw new InputError(`the setup has no task ${quote(name)}; ${choices(Object.keys(tasks))}`);
    }
    if (entity.tasks.length + ++this.#call.tasks > LIMITS.tasksPerEntity) {
      throw new RangeError(`an entity can have only ${LIMITS.tasksPerEntity} tasks at once`);
    }
    const argument = structuredClone(given);
    this.#call.defer(() => {
      // Its worker says when the time is up. This is for when that worker dies.
      const task = { key: region.site.mint("task"), name, dueMs: region.nowMs + TIMES.taskMs + TIMES.pollMs };
      entity.schedule(entity.timers, [...entity.tasks, task]);
      region.touch(entity);
      region.site.startTask(region.id, entity.id, task, (signal) => tasks[name]!(argument as never, { signal }));
    });
  }

  spawn(name: string, options: SpawnOptions<Scope, string> = {}): Id {
    const { entity, region } = this.#call.live;
    const { id, make } = planChild(region, entity, name, options);
    this.#call.store(make);
    return id;
  }

  get despawned(): boolean {
    return false;
  }

  despawn(): void {
    this.#call.live.despawning = true;
  }
}

/** A null ref has no type. A durable message to one must return, so it goes to an id that nobody has, of a type that takes it. */
function nobodyTaking({ types }: Catalog, name: string, payload: unknown): Id | null {
  const fits = (codec: Codec<Plain> | undefined): boolean => {
    try {
      return codec?.check(payload) !== undefined;
    } catch {
      return false;
    }
  };
  const type = types.find(({ durable }) => fits(durable.get(name)?.codec));
  if (type) return nobodyOf(type.name);
  if (types.some(({ messages }) => messages.has(name))) return null;
  throw new InputError(`no entity takes the message ${quote(name)} with that payload`);
}

function payloadOf(type: EntityType, group: PayloadGroup, name: string): Payload {
  const payload = type[group].get(name);
  if (!payload) throw new InputError(`${type.name}.${group} has no ${quote(name)}; ${choices(type[group].keys())}`);
  return payload;
}
