import { gunzipSync, inflateSync } from "node:zlib";
import { Decompress } from "fzstd";
import { messageOf, quote } from "../../base/errors.ts";
import { MAX_METRES } from "../limits.ts";
import { MAX_LAYER_TILES, type TiledBudget } from "./limits.ts";
import type { Chunk, TileLayer, TileUse } from "./model.ts";
import type { TiledNode } from "./node.ts";

export const MAX_GID = 0xffff_ffff;
const COMPRESSIONS = ["none", "gzip", "zlib", "zstd"] as const;
/** The most that zstd's ordinary levels ask for, however small the data. */
const ZSTD_WINDOW_BYTES = 8 * 2 ** 20;

export function readChunks(layer: TiledNode, infinite: boolean, budget: TiledBudget): Chunk[] {
  const data = layer.xml ? (layer.child("data") ?? layer.fail("data is missing")) : layer;
  const encoding = data.choice("encoding", ["csv", "base64", "xml"], data.xml ? "xml" : "csv");
  const compression = data.choice("compression", COMPRESSIONS, "none");

  const read = (frame: TiledNode, holder: TiledNode): Chunk => {
    const width = frame.integer("width", 0, MAX_METRES);
    const height = frame.integer("height", 0, MAX_METRES);
    const count = width * height;
    if (count > MAX_LAYER_TILES)
      frame.fail(`${width} by ${height} tiles is too large; the limit is ${MAX_LAYER_TILES}`);
    budget.spend("tiles", count, frame.place);
    const content = contentOf(holder, encoding === "xml");
    const gids = new Uint32Array(count);
    let found: number;
    if (Array.isArray(content)) found = fromList(frame, content, gids);
    else if (typeof content !== "string") holder.fail(`data must be a list or text, not ${quote(content)}`);
    else if (encoding === "base64") found = fromBase64(frame, content, compression, gids);
    else found = fromCsv(frame, content, gids);
    if (found !== count) frame.fail(`the data holds ${found} tiles, but ${width} by ${height} needs ${count}`);
    const at = (key: string): number => frame.integer(key, -MAX_METRES, MAX_METRES, 0);
    return { x: at("x"), y: at("y"), width, height, gids };
  };

  const chunks = Array.from(data.list("chunks", "chunk"), (chunk) => read(chunk, chunk));
  if (chunks.length > 0) return chunks;
  const blank = data.xml ? data.xml.children.length === 0 && data.xml.text.trim() === "" : !data.has("data");
  return infinite && blank ? [] : [read(layer, data)];
}

/** Visits the painted cells, chunk by chunk and row by row. */
export function forEachCell(layer: TileLayer, visit: (gid: number, column: number, row: number) => void): void {
  for (const { x, y, width, gids } of layer.chunks) {
    for (let i = 0; i < gids.length; i++) {
      const gid = gids[i]!;
      // A cell may hold flips and no tile.
      if (gid << 4 !== 0) visit(gid, x + (i % width), y + Math.floor(i / width));
    }
  }
}

/** Looks up each different gid that is painted. */
export function tilesIn(chunks: readonly Chunk[], tileOf: (gid: number) => TileUse | null): TileLayer["tiles"] {
  const tiles = new Map<number, TileUse | null>();
  for (const { gids } of chunks) {
    for (let i = 0; i < gids.length; i++) {
      const gid = gids[i]!;
      if (gid << 4 !== 0 && (i === 0 || gid !== gids[i - 1]) && !tiles.has(gid)) tiles.set(gid, tileOf(gid));
    }
  }
  return tiles;
}

function contentOf(holder: TiledNode, asElements: boolean): unknown {
  if (!holder.xml) return holder.get("data") ?? holder.fail("data is missing");
  return asElements ? holder.xml.children.map((tile) => tile.attributes.gid ?? 0) : holder.xml.text;
}

function toGid(node: TiledNode, value: unknown, index: number): number {
  const gid = typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
  if (typeof gid === "number" && gid >>> 0 === gid) return gid;
  node.fail(`tile ${index + 1} of the data must be a whole number from 0 to ${MAX_GID}, not ${quote(value)}`);
}

// Each decoder fills `gids` and returns how many tiles the data holds.

function fromList(node: TiledNode, list: readonly unknown[], gids: Uint32Array): number {
  for (let i = 0; i < Math.min(list.length, gids.length); i++) gids[i] = toGid(node, list[i], i);
  return list.length;
}

function fromCsv(node: TiledNode, content: string, gids: Uint32Array): number {
  const text = content.trimEnd();
  let count = 0;
  for (let start = 0; start < text.length; count++) {
    const comma = text.indexOf(",", start);
    const end = comma < 0 ? text.length : comma;
    if (count < gids.length) gids[count] = toGid(node, text.slice(start, end).trim(), count);
    start = end + 1;
  }
  return count;
}

function fromBase64(
  node: TiledNode,
  text: string,
  compression: (typeof COMPRESSIONS)[number],
  gids: Uint32Array,
): number {
  const stray = /[^\w\s+/=-]/.exec(text);
  if (stray) node.fail(`the data is not base64: it holds ${quote(stray[0])}`);
  let bytes: Buffer = Buffer.from(text, "base64");
  try {
    const options = { maxOutputLength: gids.byteLength || 1 };
    if (compression === "gzip") bytes = gunzipSync(bytes, options);
    if (compression === "zlib") bytes = inflateSync(bytes, options);
    if (compression === "zstd") bytes = unzstd(bytes, gids.byteLength);
  } catch (error) {
    if (error instanceof RangeError) node.fail(`the ${compression} data unpacks to more than ${gids.length} tiles`);
    node.fail(`the ${compression} data is damaged or cut short: ${messageOf(error)}`);
  }
  if (bytes.length === gids.byteLength) for (let i = 0; i < gids.length; i++) gids[i] = bytes.readUInt32LE(i * 4);
  return bytes.length / 4;
}

/** Throws a RangeError beyond `maxBytes`, as zlib does. */
function unzstd(packed: Buffer, maxBytes: number): Buffer {
  if (zstdWindow(packed) > Math.max(2 * maxBytes, ZSTD_WINDOW_BYTES)) throw new RangeError();
  const bytes = Buffer.alloc(maxBytes);
  let length = 0;
  new Decompress((block) => {
    bytes.set(block, length);
    length += block.length;
  }).push(packed, true);
  return bytes.subarray(0, length);
}

/** fzstd allocates whatever window the frame's header asks for, up to 2 GiB, before it yields a byte. */
function zstdWindow(packed: Buffer): number {
  if (packed.length < 6 || packed.readUInt32LE(0) !== 0xfd2f_b528) throw new Error("no zstd header");
  const flags = packed[4]!;
  const singleSegment = (flags & 0x20) !== 0;
  if (!singleSegment) return 2 ** (10 + (packed[5]! >> 3));
  const start = 5 + [0, 1, 2, 4][flags & 3]!;
  return packed.subarray(start, start + 2 ** (flags >> 6)).reduceRight((size, byte) => size * 256 + byte, 0);
}
