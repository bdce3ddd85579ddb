import { randomUUID } from "node:crypto";
import { type FileHandle, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { InputError, messageOf } from "../../base/errors.ts";
import { decode, encode } from "../../ports/encoding.ts";
import { type Change, lastKeyWithPrefix, removeRow, type Store } from "../../ports/store.ts";
import { WORLD_KEY } from "../../protocol/rows/rows.ts";
import { encodeChanges } from "./changes.ts";
import { newRestoreMarker, readRestoreMarker } from "./restore-marker.ts";

// A backup is one line of text that gives its format, followed by blocks. A block is its length (32 bits, big-endian)
// and then gzipped CBOR, so it has a checksum. Each block holds a list of encoded rows, except the last, which holds
// the number of rows.
const FORMAT = 1;
const BLOCK_BYTES = 1 << 20;
const MAX_BLOCK_BYTES = 1 << 29;
/** A restore holds one block and one commit in memory. */
const MAX_COMMIT_ROWS = 1000;
const MAX_COMMIT_BYTES = 1 << 20;
/** Rows have to be read to be deleted, and their size is not known beforehand. */
const DELETE_ROWS = 200;

type Saved = [key: string, indexKey: string, version: string, value: unknown];

async function blockOf(contents: Uint8Array[] | number): Promise<Buffer> {
  const packed = await promisify(gzip)(encode(contents));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(packed.length);
  return Buffer.concat([length, packed]);
}

async function headerOf(handle: FileHandle): Promise<RegExpExecArray | null> {
  const { buffer } = await handle.read(Buffer.alloc(32), 0, 32, 0);
  return /^marchland backup (\d+)\n/.exec(buffer.toString("latin1"));
}

/** An empty file, as `mktemp` makes, has nothing to lose. */
async function checkReplaceable(file: string): Promise<void> {
  const found = await stat(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (!found || (found.isFile() && found.size === 0)) return;
  if (found.isFile()) {
    const handle = await open(file);
    if (await headerOf(handle).finally(() => handle.close())) return;
  }
  throw new Error("it exists, and is not a Marchland backup. Name the file to write, such as world.bak");
}

/** Writes every row as it was at one moment, and gives their number. `file` appears only once it is complete, and replaces only a backup. */
export async function backup(store: Store, file: string): Promise<number> {
  let count = 0;
  async function* contents(): AsyncIterable<Buffer> {
    yield Buffer.from(`marchland backup ${FORMAT}\n`);
    const rows: Uint8Array[] = [];
    let bytes = 0;
    for await (const { key, indexKey, version, value } of store.scan()) {
      const row = encode([key, indexKey, version, value] satisfies Saved);
      rows.push(row);
      count += 1;
      bytes += row.length;
      if (bytes < BLOCK_BYTES) continue;
      yield blockOf(rows.splice(0));
      bytes = 0;
    }
    yield blockOf(rows);
    yield blockOf(count);
  }

  const target = await realpath(file).catch(() => file);
  const draft = `${target}.${randomUUID().slice(0, 8)}.part`;
  let handle: FileHandle | undefined;
  try {
    await checkReplaceable(target);
    // Only the owner may read it: it holds every player's private fields.
    handle = await open(draft, "wx", 0o600);
    await writeFile(handle, contents());
    await handle.sync();
    await handle.close();
    // Writing a large world takes long enough for another file to have appeared at the target.
    await checkReplaceable(target);
    await rename(draft, target);
    return count;
  } catch (error) {
    if (handle) await handle.close().then(() => rm(draft, { force: true }));
    throw new InputError(`${file}: cannot write the backup: ${messageOf(error)}`);
  }
}

/** A row of a backup, ready to be committed. */
interface Restored {
  readonly change: Change;
  readonly bytes: number;
}

/** Null unless the block holds only rows that a store would take. */
function rowsOf(contents: unknown): Restored[] | null {
  try {
    const rows = (contents as Uint8Array[]).map((row) => {
      const [key, indexKey, version, value] = decode(row) as Saved;
      if (![key, indexKey, version].every((text) => typeof text === "string")) throw new TypeError("that is no row");
      return { change: { key, expect: null, put: { indexKey, version, value } }, bytes: row.length };
    });
    // This also refuses a value that contains itself, which CBOR can hold and no store can write.
    encodeChanges(rows.map(({ change }) => change));
    return rows;
  } catch {
    return null;
  }
}

/** The rows of each block. It throws unless the file is whole, which it knows only at the end. */
async function* blocksOf(handle: FileHandle, file: string): AsyncIterable<Restored[]> {
  const { size } = await handle.stat();
  const header = await headerOf(handle);
  if (!header) throw new InputError(`${file}: this is not a Marchland backup.`);
  if (Number(header[1]) !== FORMAT) {
    throw new InputError(
      `${file}: the backup has format ${header[1]}, and this Marchland reads only format ${FORMAT}. ` +
        "Use the newer release that wrote it.",
    );
  }

  let position = header[0].length;
  const take = async (length: number): Promise<Buffer> => {
    if (position + length > size) throw new InputError(`${file}: the backup is cut short, at byte ${size}.`);
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, position);
    position += length;
    return buffer;
  };
  for (let count = 0; ; ) {
    const damaged = new InputError(`${file}: the backup is damaged, in the block at byte ${position}.`);
    const length = (await take(4)).readUInt32BE();
    if (length > MAX_BLOCK_BYTES) throw damaged;
    const contents = await promisify(gunzip)(await take(length), { maxOutputLength: MAX_BLOCK_BYTES })
      .then(decode)
      .catch(() => undefined);
    if (contents === count && position === size) return;
    const rows = Array.isArray(contents) && rowsOf(contents);
    if (!rows) throw damaged;
    count += rows.length;
    yield rows;
  }
}

async function commit(store: Store, changes: readonly Change[]): Promise<void> {
  if ((await store.commit(changes)).length > 0) throw new Error("something else is writing to the store");
}

/** Deletes what an earlier restore has left, which may have come from another backup. */
async function clear(store: Store, marked: Change): Promise<void> {
  for (;;) {
    const rows = await store.range({ by: "key", first: "", last: lastKeyWithPrefix(""), limit: DELETE_ROWS });
    const changes = rows.filter(({ key }) => key !== marked.key).map(removeRow);
    if (changes.length === 0) return;
    await commit(store, [marked, ...changes]);
  }
}

/** The last commit replaces the marker with the world's own row. */
async function fill(store: Store, marked: Change, blocks: AsyncIterable<Restored[]>): Promise<number> {
  const changes: Change[] = [];
  let world: Change["put"] = null;
  let count = 0;
  let bytes = 0;
  for await (const rows of blocks) {
    for (const row of rows) {
      if (row.change.key === marked.key) world = row.change.put;
      else changes.push(row.change);
      count += 1;
      bytes += row.bytes;
      if (changes.length < MAX_COMMIT_ROWS && bytes < MAX_COMMIT_BYTES) continue;
      await commit(store, [marked, ...changes.splice(0)]);
      bytes = 0;
    }
  }
  await commit(store, [{ ...marked, put: world }, ...changes]);
  return count;
}

function unreadable(file: string, error: unknown): never {
  throw error instanceof InputError ? error : new InputError(`${file}: cannot read the backup: ${messageOf(error)}`);
}

/**
 * Fills a store from a backup, and gives the number of rows. The store must be empty, or hold a restore that has not
 * finished. No server starts on it until a restore has finished. The whole file is checked before any row is written.
 */
export async function restore(file: string, store: Store): Promise<number> {
  const earlier = await readRestoreMarker(store);
  for await (const _ of earlier ? [] : store.scan()) {
    throw new InputError(
      `${file}: a backup can only be restored into an empty store, and this one holds a world. Move its data folder away, or give a new folder or database.`,
    );
  }
  const handle = await open(file).catch((error: unknown) => unreadable(file, error));
  try {
    // The marker comes before the check, or a server would begin a new world where a damaged backup was meant to go.
    const marker = newRestoreMarker();
    await commit(store, [{ key: WORLD_KEY, expect: earlier?.version ?? null, put: marker }]);
    try {
      for await (const _ of blocksOf(handle, file));
    } catch (error) {
      unreadable(file, error);
    }
    const marked: Change = { key: WORLD_KEY, expect: marker.version };
    if (earlier) await clear(store, marked);
    return await fill(store, marked, blocksOf(handle, file));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file}: the restore stopped: ${messageOf(error)}. Run it again.`);
  } finally {
    await handle.close();
  }
}
