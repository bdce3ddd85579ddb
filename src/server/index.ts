export type { Admin, ErasureReport, HttpRoute, StoredEntity, UserExport } from "../game/admin.ts";
export type { Viewer } from "../game/audience.ts";
export type { Bot, BotContext } from "../game/bots.ts";
export type { Room, RoomDraft } from "../game/generators.ts";
export type { Place } from "../game/handlers/me.ts";
export type { TaskContext } from "../game/handlers/scope.ts";
export type { Invariant, SavedEntity, SavedMessage, SavedService, SavedWorld } from "../game/invariants.ts";
export type { SpaceOptions, ZoneOptions } from "../game/places.ts";
export type {
  HitOf as Hit,
  JoinOf as Join,
  MeOf as Me,
  OtherOf as Other,
  PopulatingOf as Populating,
  ReceiptOf as Receipt,
  ServiceMeOf as ServiceMe,
} from "../game/public-types.ts";
export type { RequestFailure, SavedRequest } from "../game/requests.ts";
export { defineSetup, type Guest, type Migration, type World } from "../game/setup.ts";
export type { Refusal, Visitor } from "../game/triggers.ts";
export type { IceConfig, IceHook, VoiceGroup, VoiceOptions } from "../game/voice.ts";
export type { Shape } from "../geometry/shapes.ts";
export type { Damage } from "../space/boundaries/damage.ts";
export type { Grid } from "../space/grid/grid.ts";
export type { RegionInfo, RegionOptions } from "../space/grid/regions.ts";
export type { Marker, Zone } from "../space/map.ts";
export { earthlike } from "../space/rooms/earthlike.ts";
export type { Spot } from "../space/rooms/types.ts";
export { messageTrigger } from "../space/zones/built-in.ts";
export { coturn } from "./coturn.ts";
export { defineBot } from "./define-bot.ts";
export { jwtAuth } from "./jwt.ts";
export type { ServeOptions } from "./options.ts";
export { type RunningWorld, serve } from "./serve.ts";
