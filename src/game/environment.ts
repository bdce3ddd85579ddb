import type { Id } from "../base/ids.ts";
import type { Shape } from "../geometry/shapes.ts";
import type { Values } from "../schema/field.ts";
import type { AmbientLight, DirectionalLight, Fog, Forest, Grass, Properties, Sound, Water } from "../space/map.ts";
import type { Game } from "./game.ts";

/** The features that apply at a point, the game's own among them. */
export type Environment<G extends Game = Game> = {
  readonly fog: Fog | null;
  readonly ambientLight: AmbientLight | null;
  readonly directionalLight: DirectionalLight | null;
  readonly sounds: readonly Sound[];
} & (string extends keyof G["features"] ? unknown : Readonly<Values<G["features"]>>);

/** The features that are seen from afar, so a client has those of its whole space. */
export interface Scenery {
  readonly forests: readonly (Forest & { readonly shape: Shape })[];
  readonly grass: readonly (Grass & { readonly shape: Shape })[];
  /** Without a shape, it is a sea. */
  readonly water: readonly (Water & { readonly shape: Shape | null })[];
}

/** What the message trigger sends. */
export interface Notice {
  readonly class: "extension" | "property";
  readonly type: string;
  readonly mode: "target" | "subject";
  /** The player who entered or left, and the zone's name. */
  readonly player: Id;
  readonly zone: string;
  readonly properties: Properties;
}
