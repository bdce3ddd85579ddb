import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { InputError, messageOf, quote } from "../../base/errors.ts";
import type { ConnectOptions } from "../../client/types.ts";

/** Keeps a guest's key for each world, as JSON. A key is the only claim to its character, so a new file is private. */
export function guestFile(path: string): ConnectOptions["storage"] {
  const keys = readKeys(path);
  return {
    getItem: (world) => keys[world] ?? null,
    setItem: (world, key) => writeFileSync(path, `${JSON.stringify({ ...readKeys(path), [world]: key }, null, 2)}\n`),
  };
}

function readKeys(path: string): Record<string, string> {
  let text: string;
  try {
    appendFileSync(path, "", { mode: 0o600 });
    text = readFileSync(path, "utf8");
  } catch (error) {
    throw new InputError(`${quote(path)} cannot keep a guest's key: ${messageOf(error)}`);
  }
  const keys = parse(text || "{}");
  const isEntry = ([world, key]: [string, unknown]): boolean =>
    world.startsWith("marchland guest ") && typeof key === "string";
  if (keys?.constructor === Object && Object.entries(keys).every(isEntry)) return keys as Record<string, string>;
  throw new InputError(`${quote(path)} is not a file of guests' keys`);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
