import type { Id } from "../base/ids.ts";
import type { EntityType } from "../game/catalog.ts";
import type { Plain } from "../schema/field.ts";
import { UNRESTRICTED } from "./ops.ts";
import { ReplicatedFields } from "./replicated-fields.ts";
import { FLAG, POSE_SIZE, type Table } from "./table.ts";

/** A cell that this member watches, or has a mirror in. */
export class WatchedCell {
  /** In metres. */
  readonly side: number;
  /** The table's rows of the mirrors that are in it. */
  readonly rows: number[] = [];
  /** The same rows by the index of their type, so that a query visits no other type. */
  readonly rowsByType: (number[] | undefined)[] = [];
  readonly space: string;
  /** From 1 up. A space keeps its number for as long as it has a cell here. */
  readonly spaceNumber: number;
  readonly key: number;
  watchers = 0;
  /** Whether the workers have been told of it. */
  announced = false;
  /** The number of the change to the watched cells that told them. */
  announcedIn = 0;

  constructor(space: string, spaceNumber: number, key: number, side: number) {
    this.space = space;
    this.key = key;
    this.spaceNumber = spaceNumber;
    this.side = side;
  }
}

/** A read-only copy of one entity, built from the feed. Only its replica changes it. */
export class Mirror {
  readonly id: Id;
  readonly type: EntityType;
  readonly space: string;
  /** Its pose is in the table. */
  readonly row: number;
  /** Their `changes` are those since the table was last cleared. */
  readonly fields: ReplicatedFields;
  pitch = 0;
  roll = 0;
  voice = UNRESTRICTED;
  /** The name of the portal that shows it, if it is only an image. */
  portal: string | null = null;
  region = "";
  generation = 0;
  hop = 0;
  /**
   * The slots of the feed that publishes this entity, and its slot among them. Null while the entity is between
   * owners.
   */
  feed: number[] | null = null;
  slot = 0;
  cell: WatchedCell | null = null;
  /** Its places in the cell's `rows`, and in those of its type. */
  indexInCell = 0;
  indexInType = 0;
  readonly #table: Table;

  constructor(table: Table, row: number, id: Id, type: EntityType, space: string) {
    this.#table = table;
    this.row = row;
    this.id = id;
    this.type = type;
    this.fields = new ReplicatedFields(type);
    this.space = space;
  }

  get x(): number {
    return this.#table.poses[this.row * POSE_SIZE]!;
  }

  get y(): number {
    return this.#table.poses[this.row * POSE_SIZE + 1]!;
  }

  get z(): number {
    return this.#table.poses[this.row * POSE_SIZE + 2]!;
  }

  get heading(): number {
    return this.#table.poses[this.row * POSE_SIZE + 3]!;
  }

  /** The public fields, frozen. */
  get state(): Plain {
    return this.fields.state;
  }

  setTilt(pitch: number, roll: number): void {
    if (pitch === this.pitch && roll === this.roll) return;
    this.#table.flag(this.row, FLAG.tilted);
    this.pitch = pitch;
    this.roll = roll;
  }

  setField(index: number, bytes: Uint8Array): void {
    if (this.fields.update(index, bytes)) this.#table.flag(this.row, FLAG.fields);
  }
}
