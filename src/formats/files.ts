import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { InputError, messageOf, quote } from "../base/errors.ts";

export const MAX_FILE_BYTES = 128 * 2 ** 20;

/** Throws an `InputError`. `place` is a file's name, followed by the position in the file if that is known. */
export function refuse(place: string, cause: string): never {
  throw new InputError(`${place}: ${cause}`);
}

/** A path for a message: short if it lies under the working directory. */
export function shown(file: string): string {
  const relative = path.relative(process.cwd(), file);
  return relative === "" || relative.startsWith("..") ? file : relative;
}

export function extensionOf(file: string): string {
  return path.extname(file).toLowerCase();
}

/** A scheme has two letters or more, so that a Windows drive is not taken for one. */
export function isRemote(reference: string): boolean {
  return /^([a-z][a-z\d+.-]+:|\/\/)/i.test(reference);
}

/** The absolute path of a file that `from` names, perhaps with Windows separators. */
export function resolveFrom(from: string, reference: string): string {
  return path.resolve(path.dirname(from), reference.replaceAll("\\", "/"));
}

/** False for folders, and for pipes and devices, whose reading may never end. */
export function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Maps made on Windows or macOS often name a file in the wrong case, which the editor there forgives. */
export function whyMissing(file: string): string {
  const wanted = path.basename(file).toLowerCase();
  try {
    const twin = readdirSync(path.dirname(file)).find((name) => name.toLowerCase() === wanted);
    if (twin === undefined) return "is missing";
    return twin === path.basename(file) ? "is not a file" : `is missing (${quote(twin)} differs in letter case)`;
  } catch {
    return "is missing";
  }
}

export function readBytes(file: string): Buffer {
  if (!isFile(file)) refuse(shown(file), `it ${whyMissing(file)}`);
  const { size } = statSync(file);
  if (size > MAX_FILE_BYTES) refuse(shown(file), `it has ${size} bytes; the limit is ${MAX_FILE_BYTES / 2 ** 20} MiB`);
  try {
    return readFileSync(file);
  } catch (error) {
    refuse(shown(file), `it cannot be read: ${messageOf(error)}`);
  }
}

export function readText(file: string): string {
  const bytes = readBytes(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    refuse(shown(file), "it is not UTF-8 text; save it with the UTF-8 encoding");
  }
}

/** The line and the column both count from 1. */
export function lineAndColumn(text: string, index: number): { line: number; column: number } {
  let line = 1;
  let start = 0;
  for (let end = text.indexOf("\n"); end >= 0 && end < index; end = text.indexOf("\n", start)) {
    line += 1;
    start = end + 1;
  }
  return { line, column: index - start + 1 };
}
