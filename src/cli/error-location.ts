import { fileURLToPath } from "node:url";
import { InputError, messageOf } from "../base/errors.ts";
import { isFile, shown } from "../formats/files.ts";

const OWN_CODE = fileURLToPath(new URL("..", import.meta.url));

/** An error's message, after the place in the user's own code that it came from. */
export function locatedMessageOf(error: unknown): string {
  const place = sourceLocationOf(error instanceof InputError ? error.cause : error);
  return [place, messageOf(error)].filter(Boolean).join(": ");
}

/** The innermost file and line of the user's own code that an error passed through. */
export function sourceLocationOf(error: unknown): string | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, frame = "", line] of stack.matchAll(/^\s+at (?:.*? \(|async )?(.+):(\d+):\d+\)?$/gm)) {
    const file = frame.startsWith("file:") ? fileURLToPath(frame) : frame;
    if (isFile(file) && !file.startsWith(OWN_CODE) && !file.includes("node_modules")) return `${shown(file)}:${line}`;
  }
  return undefined;
}
