import type { DefinitionOf, Game, ServiceName, TypeName } from "../game.ts";

export interface TaskContext {
  /** Aborted when the task times out. The task's handler is then told that the task failed. */
  readonly signal: AbortSignal;
}

export type Tasks<A = never> = Readonly<Record<string, (argument: never, context: TaskContext, admin: A) => unknown>>;

/** The parts of a setup that the types of handlers depend on. */
export interface Scope {
  readonly game: Game;
  readonly space: string;
  readonly tasks: Tasks;
}

export type Definition<S extends Scope, K extends string> = DefinitionOf<S["game"], K>;
/** The name of an entity type or a service type. */
export type AnyName<S extends Scope> = TypeName<S["game"]> | ServiceName<S["game"]>;
export type Inbox<S extends Scope, K extends string> = Definition<S, K>["messages"] & Definition<S, K>["durable"];

export type DeepReadonly<T> = T extends string | number | boolean | null
  ? T
  : T extends Map<string, infer Item>
    ? ReadonlyMap<string, DeepReadonly<Item>>
    : { readonly [K in keyof T]: DeepReadonly<T[K]> };
