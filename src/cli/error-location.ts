import { fileURLToPath } from "node:url";
import { isFile, shown } from "../formats/files.ts";

const OWN_CODE = fileURLToPath(new URL("..", import.meta.url));

/** The innermost file and line of the user's own code that an error passed through. */
export function sourceLocationOf(error: unknown): string | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, frame = "", line] of stack.matchAll(/^\s+at (?:.*? \(|async )?(.+):(\d+):\d+\)?$/gm)) {
    const file = frame.startsWith("file:") ? fileURLToPath(frame) : frame;
    if (isFile(file) && !file.startsWith(OWN_CODE) && !file.includes("node_modules")) return `${shown(file)}:${line}`;
  }
  return undefined;
}
