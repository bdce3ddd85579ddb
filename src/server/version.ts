import { readFileSync } from "node:fs";
import { BUS_VERSION } from "../protocol/cluster/packet.ts";

/** Both src/server and dist/server are two folders below the package. */
const manifest: { version: string } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

/** Processes work together only if this is the same in all of them. */
export const VERSION = `${manifest.version} (bus version ${BUS_VERSION})`;
