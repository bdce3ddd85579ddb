import { Writer } from "../../base/bytes.ts";
import type { Id, OwnershipVersion } from "../../base/ids.ts";
import { ReplicatedFields } from "../../feed/replicated-fields.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { TargetStatus } from "../../protocol/cluster/watching.ts";
import { WATCHED } from "../../protocol/wire/constants.ts";
import { writeFields } from "../../protocol/wire/fields.ts";

const scratch = new Writer();

/** One player's watch, as its target knows it. */
export interface Watcher {
  readonly player: string;
  /** The target's fields, status or visibility may have changed. */
  changed(): void;
  /** The target is a service, and has been deleted. */
  deleted(): void;
}

/** A gateway's copy of a watched entity's public fields, which all its watchers there share. */
export class Target {
  readonly id: Id;
  readonly type: EntityType;
  /** Its number on the wire, and its row in the targets' visibility filters. */
  readonly row: number;
  readonly fields: ReplicatedFields;
  readonly watchers = new Set<Watcher>();
  /** An `unstarted` entity has a row, but nothing to show until its `start` handler has run. */
  status: TargetStatus | "unknown" | "unstarted" | "missing" = "unknown";
  /** Since when it has been blank or missing with no feed failing, by the steady clock. */
  absentSinceMs = Infinity;
  /** The worker whose patches apply, and the highest ownership version that any worker has reported. */
  source: string | null = null;
  version: OwnershipVersion = { generation: 0, hop: 0 };
  hasFields = false;
  /** Counts the rounds in which its fields have changed. `patch` takes a client from the last revision to this one. */
  revision = 0;
  patch: Uint8Array = new Uint8Array(0);
  #whole: Uint8Array | null = null;

  constructor(id: Id, type: EntityType, row: number) {
    this.id = id;
    this.type = type;
    this.row = row;
    this.fields = new ReplicatedFields(type);
  }

  /** The entry that gives a client all of the present revision. */
  get whole(): Uint8Array {
    if (this.#whole) return this.#whole;
    scratch.u8(WATCHED.whole);
    scratch.uint(this.row);
    scratch.uint(this.type.index);
    scratch.string(this.id);
    writeFields(scratch, this.fields.whole());
    this.#whole = scratch.take();
    return this.#whole;
  }

  /** Encodes the changes since the last round, once for all watchers. */
  encodeChanges(): void {
    const { changes } = this.fields;
    if (!changes) return;
    scratch.u8(WATCHED.patch);
    scratch.uint(this.row);
    writeFields(scratch, changes);
    this.patch = scratch.take();
    this.revision++;
    this.fields.changes = this.#whole = null;
  }
}
