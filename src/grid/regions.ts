/** A region as a file or a game names it. Lengths are in metres, and are whole numbers of the space's unit. */
export interface RegionOptions {
  /** Unique in its space, whatever the letter case. */
  readonly name: string;
  /** The corner with the lowest x and y. */
  readonly x: number;
  readonly y: number;
  /** One unit unless given. */
  readonly size?: number;
  readonly uuid?: string;
  /** Where arrivals are put, measured from the corner: the centre unless given. */
  readonly landing?: { readonly x: number; readonly y: number; readonly z?: number };
  /** The most players in it. */
  readonly capacity?: number;
  readonly properties?: Readonly<Record<string, string | number | boolean>>;
}
