import type { ServeOptions } from "../../server/options.ts";

/**
 * What `marchland dev` asks of the process that runs one version of the world's code. Each request gets one reply, in
 * order.
 */
export type DevRequest =
  | { readonly kind: "load"; readonly file: string; readonly unit?: number }
  | { readonly kind: "start"; readonly options: ServeOptions; readonly isNewCode: boolean }
  | { readonly kind: "stop" }
  /** Reads the maps again. */
  | { readonly kind: "remap" }
  | { readonly kind: "problem"; readonly text: string | null };

export interface DevReply {
  readonly error?: string;
  /** After a start. */
  readonly url?: string;
  /** The maps have changed in a way that a running world cannot follow. */
  readonly needsRestart?: boolean;
  /** The folders that the maps are in. */
  readonly folders?: readonly string[];
}
