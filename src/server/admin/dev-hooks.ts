import type { OpenedWorld } from "../../formats/world/edit.ts";

/** What `marchland dev` tells the server. When a server has these hooks, its inspector is also an editor. */
export interface DevHooks {
  /** What is wrong and what runs meanwhile, or null if the world that runs is the one in the files. */
  problem(): string | null;
  /** The mistakes that do not stop the world from running. */
  warnings(): readonly string[];
  /** A text that changes whenever the world is reloaded. */
  revision(): string;
  /** The map file that a space came from. If there is none, it throws an `InputError` that says why. */
  mapFileOf(space: string): string;
  /** Throws an `InputError` if saving these maps would break the world. */
  checkSave(edited: OpenedWorld): void;
}
