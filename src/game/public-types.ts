// The types of handlers' arguments as users name them: `Me<typeof setup, "hero">`. Each list of names is written inline,
// because behind an alias an error would print the whole game's type in place of the names.

import type { Hit } from "./acting.ts";
import type { Receipt } from "./handlers/handlers.ts";
import type { Me, Other } from "./handlers/me.ts";
import type { Scope } from "./handlers/scope.ts";
import type { ServiceMe } from "./services.ts";
import type { Populating, Setup, World, WorldOptions } from "./setup.ts";

/** `typeof setup`, or its scope written out. */
type SetupType = Scope | { world(options: never): World };

type ScopeOf<S> = S extends Scope ? S : S extends Setup<infer Found, infer _User> ? Found : never;

/** The entity that a handler runs for: `Me<typeof setup, "hero">`, or `Me<typeof setup, "wolf" | "bear">` for either. */
// With an alias, TypeScript would compare the names and not the members, and refuse a wolf as a "wolf" | "bear".
export interface MeOf<S extends SetupType, K extends keyof ScopeOf<S>["game"]["entities"] & string>
  extends Me<ScopeOf<S>, K> {}

/** The service that a handler runs for: `ServiceMe<typeof setup, "guild">`. */
export type ServiceMeOf<S extends SetupType, K extends keyof ScopeOf<S>["game"]["services"] & string> = ServiceMe<
  ScopeOf<S>,
  K
>;

/** An entity that a query has found: `Other<typeof setup, "wolf">`. */
export type OtherOf<S extends SetupType, K extends keyof ScopeOf<S>["game"]["entities"] & string> = Other<
  ScopeOf<S>,
  K
>;

/** What a ray or a projectile has hit: `Hit<typeof setup>`, or `Hit<typeof setup, "wolf">` if it can hit only wolves. */
export type HitOf<
  S extends SetupType,
  K extends keyof ScopeOf<S>["game"]["entities"] & string = keyof ScopeOf<S>["game"]["entities"] & string,
> = Hit<ScopeOf<S>, K>;

/** The argument of `delivered` and `returned`: `Receipt<typeof setup>`. */
export type ReceiptOf<S extends SetupType> = Receipt<ScopeOf<S>>;

/** The space that `populate` receives: `Populating<typeof setup>`. */
export type PopulatingOf<S extends SetupType> = Populating<ScopeOf<S>>;

/** The world's `join` hook, for writing it in a file of its own: `Join<typeof setup>`. */
export type JoinOf<S extends SetupType> =
  S extends Setup<infer Found, infer U> ? WorldOptions<Found, U>["join"] : never;
