type WorldUrl = `http://${string}`;

/** What the owners of the two worlds have told each other. */
export interface Link {
  readonly roomUrl: WorldUrl;
  readonly streetUrl: WorldUrl;
  /** The street issues a key for each place that may be watched. */
  readonly windowKey: string;
  readonly doorKey: string;
}
