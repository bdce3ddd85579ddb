/** One member's copy of the rows under one index key. A `SyncedTable` keeps the copy up to date. */
export class Partition {
  /** Whether the rows have been read from the store at least once. */
  loaded = false;
  /** Set this to have the rows read again at once. */
  stale = true;
  /** Set this on each use. A partition that is unused from one poll to the next is evicted, unless it has holders. */
  used = true;
  /** A reference count, for those who keep the partition without marking it as used. */
  holders = 0;
}
