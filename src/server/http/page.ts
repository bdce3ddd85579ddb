import { existsSync, type Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import type { MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import { COMPRESSIBLE_CONTENT_TYPE_REGEX } from "hono/utils/compress";
import { getMimeType, mimes } from "hono/utils/mime";
import QuickLRU from "quick-lru";
import { InputError, quote } from "../../base/errors.ts";
import { shown } from "../../formats/files.ts";
import type { World } from "../../game/setup.ts";
import { packedOnce } from "./compression.ts";

/** Hono lacks some of the types of a game's sounds. */
const TYPES = { ...mimes, ogg: "audio/ogg", wav: "audio/wav", m4a: "audio/mp4", flac: "audio/flac" };
/** No file of the page can replace these routes of the world. */
const RESERVED = /^\/(scene|policy|grid|viewer\/?|inspector(\/.*)?)$/;
/** Compressed files are kept in memory. */
const [MOST_PACKED_FILES, MOST_PACKED_BYTES] = [256, 32 * 1024 * 1024];
/** Anybody can read this, so it names no folder. */
const NOT_BUILT = `This game's page has not been built: the folder that the world names as its "page" has no index.html.
Build the page, as with "npm run build", and load this address again. The built-in viewer is at ./viewer
`;

/** The folder of the game's own page, which need not exist yet. Null if the game has no page. */
export function pageFolderOf({ options: { page } }: World, base = "."): string | null {
  if (page === undefined) return null;
  const folder = resolve(base, page);
  if (!join(resolve(base), sep).startsWith(join(folder, sep))) return folder;
  throw new InputError(`the page ${quote(page)} would publish the world's own files; give it a folder such as "dist"`);
}

/** Null if the page has been built. */
export function pageWarningOf(folder: string): string | null {
  if (existsSync(join(folder, "index.html"))) return null;
  return `the page has not been built: ${shown(folder)} has no index.html. Build it, as with "npm run build"`;
}

/** This covers "..", too. */
const isHidden = (names: readonly string[]): boolean => names.some((name) => name.startsWith("."));

/** Null if there is nothing that may be served. The folder is looked up each time, since a build may replace it. */
async function find(folder: string, route: string): Promise<{ path: string; stats: Stats } | null> {
  try {
    const names = decodeURIComponent(route.replace(/\/$/, "/index.html")).split(/[/\\]/);
    if (isHidden(names)) return null;
    const [root, path] = await Promise.all([realpath(folder), realpath(join(folder, ...names))]);
    // A symbolic link may lead anywhere.
    if (!path.startsWith(root + sep) || isHidden(relative(root, path).split(sep))) return null;
    return { path, stats: await stat(path) };
  } catch {
    return null;
  }
}

/**
 * Serves the files of a game's own page, and passes every other request on. A browser checks each file's ETag before
 * it uses its copy, since a file's name does not say for certain whether it holds a hash of the contents.
 */
export function pageFiles(folder: string, prefix: string): MiddlewareHandler {
  const packers = new QuickLRU<string, MiddlewareHandler>({ maxSize: MOST_PACKED_FILES });
  const packerOf = (version: string): MiddlewareHandler => {
    const packer = packers.get(version) ?? packedOnce(() => version);
    packers.set(version, packer);
    return packer;
  };
  return async (c, next) => {
    const { pathname, search } = new URL(c.req.url);
    const route = pathname.slice(prefix.length);
    if (RESERVED.test(route)) return next();
    const found = await find(folder, route);
    if (!found && route === "/") return c.text(NOT_BUILT, 503, { "Cache-Control": "no-store" });
    // The URLs in a folder's index.html are relative.
    if (found?.stats.isDirectory()) return c.redirect(`./${route.split("/").at(-1)}/${search}`);
    if (!found?.stats.isFile()) return next();

    const { path, stats } = found;
    const type = getMimeType(path, TYPES) ?? "application/octet-stream";
    // Some builds give every file the same time of modification, but none can set the time of change.
    const etag = `W/"${stats.size}-${stats.ctimeMs}"`;
    const send = serveStatic({ path, onFound: () => c.header("Content-Type", type) });
    const packs = COMPRESSIBLE_CONTENT_TYPE_REGEX.test(type) && stats.size <= MOST_PACKED_BYTES;
    if (c.req.header("If-None-Match")?.includes(etag)) c.res = c.body(null, 304);
    else await every(...(packs ? [packerOf(etag + path)] : []), send)(c, next);
    c.header("ETag", etag);
    c.header("Cache-Control", "no-cache");
    c.header("X-Content-Type-Options", "nosniff");
  };
}
