export type { Shape } from "../geometry/shapes.ts";
export type { Me, Other, Place } from "../world/handlers.ts";
export type { Marker, Zone } from "../world/map.ts";
export type { ZoneOptions } from "../world/places.ts";
export { defineSetup, type Migration, type World } from "../world/setup.ts";
export { messageTrigger } from "../zones/built-in.ts";
export type { ServeOptions } from "./options.ts";
export { type RunningWorld, serve } from "./serve.ts";
