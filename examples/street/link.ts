/** What the owners of the two worlds have told each other. */
export interface Link {
  readonly roomUrl: string;
  readonly streetUrl: string;
  /** The street issues a key for each place that may be watched. */
  readonly windowKey: string;
  readonly doorKey: string;
}
