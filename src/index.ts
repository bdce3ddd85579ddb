export type { Id } from "./base/ids.ts";
export {
  defineGame,
  type EntityDefinition,
  entity,
  type Game,
  type RequestDefinition,
  request,
  type ServiceDefinition,
  service,
} from "./game/game.ts";
export type { Field } from "./schema/field.ts";
export { t } from "./schema/t.ts";
export { fly } from "./space/movement/fly.ts";
export { type Body, type Movement, movement, type StepContext } from "./space/movement/movement.ts";
export { projectile } from "./space/movement/projectile.ts";
export { walk } from "./space/movement/walk.ts";
export { compass, type Direction } from "./space/rooms/compass.ts";
