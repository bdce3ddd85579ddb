/** What `marchland dev` tells the server. When a server has these hooks, its inspector is also an editor. */
export interface DevHooks {
  /** The error of the last broken save, or null if the world that runs is the one in the files. */
  problem(): string | null;
  /** A text that changes whenever the world is reloaded. */
  revision(): string;
  /** The map file that a space came from, or null for one that is made in code. */
  mapFileOf(space: string): string | null;
}
