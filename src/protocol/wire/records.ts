// The inspector's lists of players and services. The page and its server ship together, so none of it is a promise.

import type { BaseRecord, EntityRecord } from "../rows/entities.ts";

export const RECORDS_PER_PAGE = 50;

export interface ServiceTypeSummary {
  readonly name: string;
  readonly indexes: readonly { readonly name: string; readonly isText: boolean }[];
}

export interface RecordSummary {
  /** The id of the service, or of the user's character. */
  readonly id: string;
  /** The service's key, or the user's id. */
  readonly key: string;
  /** A service's indexed values, or a player's name, type and status. */
  readonly values: readonly unknown[];
}

export interface RecordPage {
  readonly columns: readonly string[];
  readonly rows: readonly RecordSummary[];
  /** The `after` of the next page, or null on the last page. */
  readonly next: string | null;
}

/** A player or a service as it is stored. */
export interface StoredRecord {
  readonly record: BaseRecord | EntityRecord;
  /** The shard that has it, or null for a player who is offline. */
  readonly shard: string | null;
}
