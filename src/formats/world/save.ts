import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";

/**
 * Replaces a file atomically, so that a reader or a crash sees all of the old text or all of the new. Symbolic links
 * and the file's mode are preserved.
 */
export function saveAtomically(file: string, text: string): void {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  const draft = path.join(path.dirname(target), `.${randomUUID()}.tmp`);
  try {
    const mode = exists ? statSync(target).mode : undefined;
    writeFileSync(draft, text, { flag: "wx", flush: true, mode });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    refuse(shown(file), `it cannot be written: ${messageOf(error).split(",")[0]}`);
  }
}
