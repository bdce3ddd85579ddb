import type { ServeOptions } from "../../server/options.ts";

/** The variable that holds a world process's `DevSettings`, as JSON. */
export const SETTINGS_VARIABLE = "MARCHLAND_DEV_SETTINGS";

export interface DevSettings {
  readonly file: string;
  readonly options: ServeOptions;
  /** False for the process that replaces one that has hung. */
  readonly isNewCode: boolean;
  /** True until a process has served. */
  readonly isFirst: boolean;
}

/** What `marchland dev` asks of the process that runs one version of the world's code. Each request gets one reply. */
export type DevRequest =
  | { readonly dev: "reload" }
  /** Reads the maps again. */
  | { readonly dev: "remap" }
  | { readonly dev: "problem"; readonly text: string | null };

export interface DevReply {
  readonly error?: string;
  /** The maps have changed in a way that a running world cannot follow. */
  readonly needsReload?: boolean;
}

export type DevMessage =
  | { readonly dev: "page"; readonly folder: string | null }
  | ({ readonly dev: "reply" } & DevReply)
  /** With an error, the world could not start, and the process serves only the editor. */
  | { readonly dev: "started"; readonly url: string; readonly error?: string }
  /** A folder that a map is in. */
  | { readonly dev: "folder"; readonly folder: string };
