import { Reader } from "../../base/bytes.ts";
import type { Id } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ReplicatedFields } from "../../feed/replicated-fields.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Attitude } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import { PART, SECTION } from "../../protocol/wire/constants.ts";
import { encodeWhole } from "../../protocol/wire/field-value.ts";
import { readFields } from "../../protocol/wire/fields.ts";
import { ListedEntity, readAppearance, readEntries, readReset } from "../../protocol/wire/list-entries.ts";
import { Clock } from "../../protocol/wire/playback/clock.ts";
import { Track } from "../../protocol/wire/playback/track.ts";
import type { PortalWelcome } from "../../protocol/wire/welcome.ts";
import { applyEncoded } from "../../schema/patch-codec.ts";
import { attempt, type Translation, type TypeMapping } from "./translation.ts";

/** The list may be longer than what is shown of it, since every entry must be read. */
const LONGEST_LIST = 16 * LIMITS.linkedEntities;
const LONGEST_ID = 64;
/** A field whose type differs from the local one is not bounded by the local `max`, so it is followed only up to this size. */
const LARGEST_CONVERTED_BYTES = 16 * 1024;

/** An entity of another world, with that world's coordinates and this world's type and fields. */
export interface RemoteEntity extends Pose, Attitude {
  readonly id: Id;
  readonly foreignId: string;
  readonly type: EntityType;
  /** The portal clears their `changes` when it has copied them. */
  readonly fields: ReplicatedFields;
  readonly track: Track;
}

class Entry extends ListedEntity {
  shown: RemoteEntity | null = null;
  mapping: TypeMapping | null = null;
  /** By local index, the fields as the other world has them, which is what its patches apply to. */
  readonly values: unknown[] = [];
  /** By local index, the fields that have grown too large to follow. */
  readonly abandoned: boolean[] = [];
}

/** Decodes the frames of one connection to another world. It throws on any malformed frame. */
export class RemoteEntities {
  readonly shown = new Map<string, RemoteEntity>();
  readonly spot: Readonly<Pose>;
  /** How many entities were left out because the portal was full. */
  dropped = 0;
  readonly #translation: Translation;
  readonly #clock: Clock;
  readonly #list: Entry[] = [];
  readonly #pose = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };
  #tick = 0;

  constructor({ schema: { tickRate }, spot: { x, y, z, heading } }: PortalWelcome, translation: Translation) {
    const sound = [x, y, z, heading].every(
      (value) => Number.isFinite(value) && Math.abs(value) <= LIMITS.coordinateMetres,
    );
    if (!sound || !(tickRate >= 1 && tickRate <= 120)) throw new RangeError("its welcome has a number out of range");
    this.spot = { x, y, z, heading };
    this.#translation = translation;
    this.#clock = new Clock(tickRate);
  }

  /** The other world ticks in its own time, so its entities are shown a little in the past, as a client shows them. */
  advance(steadyMs: number): void {
    const tick = this.#clock.shownTick(steadyMs);
    for (const remote of this.shown.values()) remote.track.poseAt(tick, remote);
  }

  /** Applies a frame, and returns the entities that appeared in it. */
  apply(bytes: Uint8Array, steadyMs: number): RemoteEntity[] {
    const from = new Reader(bytes);
    const sections = from.u8();
    if (sections & ~(SECTION.reset | SECTION.appear)) throw new RangeError("a frame has what only a player gets");
    const ticks = from.uint();
    this.#tick = ticks + (sections & SECTION.reset ? 0 : this.#tick);
    this.#clock.heard(this.#tick, steadyMs);
    if (sections & SECTION.reset) {
      readReset(from);
      this.#list.length = 0;
      this.shown.clear();
    }
    readEntries(from, this.#list, {
      advance: (entry) => entry.advance(ticks),
      removed: ({ shown }) => shown && this.shown.delete(shown.foreignId),
      updated: (entry, parts) => this.#update(from, entry, parts),
    });
    const count = sections & SECTION.appear ? from.uint() : 0;
    if (this.#list.length + count > LONGEST_LIST) throw new RangeError(`it lists more than ${LONGEST_LIST} entities`);
    const appeared: RemoteEntity[] = [];
    for (let index = 0; index < count; index++) {
      const entry = readAppearance(from, (id, type) => this.#admit(id, type));
      this.#update(from, entry, PART.fields);
      this.#list.push(entry);
      if (entry.shown) appeared.push(entry.shown);
    }
    return appeared;
  }

  #admit(foreignId: string, index: number): Entry {
    const [entry, mapping] = [new Entry(), this.#translation.types[index]];
    if (mapping === undefined || foreignId.length > LONGEST_ID || this.shown.has(foreignId)) {
      throw new RangeError("an entity has no type, too long an id, or the id of another");
    }
    if (mapping && this.shown.size >= LIMITS.linkedEntities) this.dropped++;
    else if (mapping) {
      const { type } = mapping;
      const [id, fields] = [this.#translation.id(type.name, foreignId), this.#translation.initialFields(type)];
      entry.mapping = mapping;
      entry.shown = { id, foreignId, type, fields, track: new Track(), ...this.#pose };
      this.shown.set(foreignId, entry.shown);
    }
    return entry;
  }

  #update(from: Reader, entry: Entry, parts: number): void {
    const { shown, mapping } = entry;
    if (parts & PART.fields) {
      readFields(from, (foreign, bytes) => {
        const field = mapping?.fields[foreign];
        if (!shown || !field || entry.abandoned[field.index]) return;
        const { index, codec, convert } = field;
        const value = codec.check(applyEncoded(entry.values[index], codec, bytes));
        entry.abandoned[index] = convert !== undefined && encodeWhole(codec, value).length > LARGEST_CONVERTED_BYTES;
        entry.values[index] = entry.abandoned[index] ? undefined : value;
        // A value that the local type cannot hold leaves the last one in place.
        const local = convert ? attempt(() => convert(value)) : value;
        if (local !== undefined)
          shown.fields.update(index, this.#translation.field(shown.type.fields[index]!.codec, local));
      });
    }
    entry.copyPose(this.#pose);
    shown?.track.add(this.#tick, this.#pose, (parts & PART.jump) !== 0);
  }
}
