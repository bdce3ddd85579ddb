import type { Id } from "../base/ids.ts";
import type { Shape } from "../geometry/shapes.ts";
import type { Values } from "../schema/field.ts";
import type { AmbientLight, DirectionalLight, Fog, Forest, Grass, Properties, Sound, Water } from "../space/map.ts";
import type { Game } from "./game.ts";

/** The zone features that apply at one point, including the features that the game defines. */
export type Environment<G extends Game = Game> = {
  readonly fog: Fog | null;
  readonly ambientLight: AmbientLight | null;
  readonly directionalLight: DirectionalLight | null;
  readonly sounds: readonly Sound[];
} & (string extends keyof G["features"] ? unknown : Readonly<Values<G["features"]>>);

/** The zone features that are visible from far away. A client receives them for its whole space. */
export interface Scenery {
  readonly forests: readonly (Forest & { readonly shape: Shape })[];
  readonly grass: readonly (Grass & { readonly shape: Shape })[];
  /** Water without a shape is a sea, which covers the whole space. */
  readonly water: readonly (Water & { readonly shape: Shape | null })[];
}

/** What `messageTrigger` sends to clients when a player enters or leaves a zone. */
export interface Notice {
  readonly class: "extension" | "property";
  readonly type: string;
  readonly mode: "target" | "subject";
  /** The player who entered or left the zone. */
  readonly player: Id;
  /** The name of the zone. */
  readonly zone: string;
  readonly properties: Properties;
}
