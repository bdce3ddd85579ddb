/** What `marchland dev` tells the server. With one, the inspector is an editor too. */
export interface Workshop {
  /** The error of the last broken save, or null if the world that runs is the one in the files. */
  problem(): string | null;
  /** It changes whenever the world has been reloaded. */
  revision(): string;
  /** The map file that a space came from, or null for one that is made in code. */
  mapFileOf(space: string): string | null;
}
