import { statSync } from "node:fs";
import { isFile, MAX_FILE_BYTES, shown } from "../files.ts";
import { Budget } from "../limits.ts";
import { Warnings } from "../warnings.ts";
import { Element } from "./element.ts";
import { Folders } from "./folders.ts";

/** A collection counts once for each world that uses it. */
const TOTALS = { files: 4096, bytes: MAX_FILE_BYTES, "zones and markers": 500_000 } as const;

/** What the worlds that are read together share. */
export class WorldReading {
  readonly warnings = new Warnings();
  readonly budget = new Budget<keyof typeof TOTALS>(TOTALS);
  readonly folders = new Folders();

  open(file: string, tag: "World" | "WorldObjectCollection"): Element {
    this.budget.spend("files", 1, shown(file));
    if (isFile(file)) this.budget.spend("bytes", statSync(file).size, shown(file));
    return Element.open(file, tag);
  }
}
