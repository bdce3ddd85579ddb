export type { Id } from "./base/ids.ts";
export { fly } from "./movement/fly.ts";
export { type Body, type Movement, movement, type StepContext } from "./movement/movement.ts";
export { projectile } from "./movement/projectile.ts";
export { walk } from "./movement/walk.ts";
export { compass, type Direction } from "./rooms/compass.ts";
export type { Field } from "./schema/field.ts";
export { t } from "./schema/t.ts";
export { defineGame, type EntityDefinition, entity, type Game } from "./world/game.ts";
