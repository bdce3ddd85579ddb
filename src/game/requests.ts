import type { Id } from "../base/ids.ts";
import type { Values } from "../schema/field.ts";
import type { DefinitionOf, Game, PayloadArgument } from "./game.ts";
import type { Sync } from "./handlers/handlers.ts";
import type { AnyName, DeepReadonly, Scope } from "./handlers/scope.ts";

/** Why a request has no answer. */
export type RequestFailure = "failed" | "gone" | "timed_out" | "too_many" | "quarantined";

/** How a request has ended. */
export type RequestOutcome<Value = Record<string, unknown>> =
  | { readonly ok: true; readonly value: Value; readonly error?: undefined }
  | { readonly ok: false; readonly value?: undefined; readonly error: RequestFailure };

declare const answerType: unique symbol;

/** What `me.forward` returns, for a request's handler to return in place of an answer. */
export interface Forwarded<Value> {
  readonly [answerType]: (value: Value) => Value;
}

declare const resultType: unique symbol;

/** What `me.forwardToTask` returns, for a request's handler to return in place of an answer. */
export interface ForwardedToTask<Result> {
  readonly [resultType]: Result;
}

type Owner<G extends Game> = (keyof G["entities"] | keyof G["services"]) & string;
type RequestsOf<G extends Game, K extends string> = DefinitionOf<G, K>["requests"];
type PayloadOf<G extends Game, K extends string, Name extends string> = Values<RequestsOf<G, K>[Name]["payload"]>;
type AnswerOf<G extends Game, K extends string, Name extends string> = Values<RequestsOf<G, K>[Name]["answer"]>;

/** The name of a request of any type. */
export type RequestName<G extends Game> = { [K in Owner<G>]: keyof RequestsOf<G, K> & string }[Owner<G>];

type ContextOf<G extends Game, K extends string, Name> = Name extends keyof DefinitionOf<G, K>["asks"]
  ? Values<DefinitionOf<G, K>["asks"][Name]>
  : Record<never, never>;

type AskArguments<Payload, Context> = keyof Context extends never
  ? PayloadArgument<Payload>
  : [payload: keyof Payload extends never ? Record<string, never> : Payload, context: Context];

/** The methods of `me` that make requests. */
export interface Asker<S extends Scope, K extends string> {
  /**
   * Makes a request of another entity or a service. This entity's handler of the same name under `answers` gets the
   * outcome once, together with the context that the definition declares under `asks`.
   */
  ask<To extends AnyName<S>, Name extends keyof RequestsOf<S["game"], To> & string>(
    to: Id<To> | null,
    request: Name,
    ...rest: AskArguments<PayloadOf<S["game"], To, Name>, ContextOf<S["game"], K, Name>>
  ): void;
  /**
   * As `ask`, for a request's handler, which must return the result. The outcome also becomes that of the request which
   * is being handled, after this entity's `answers` handler has run, if it has one.
   */
  forward<To extends AnyName<S>, Name extends keyof RequestsOf<S["game"], To> & string>(
    to: Id<To> | null,
    request: Name,
    ...rest: AskArguments<PayloadOf<S["game"], To, Name>, ContextOf<S["game"], K, Name>>
  ): NoInfer<Forwarded<AnswerOf<S["game"], To, Name>>>;
}

/** What an `answers` handler gets. */
type Answered<G extends Game, K extends string, Name extends string> = {
  [To in Owner<G>]: Name extends keyof RequestsOf<G, To>
    ? RequestOutcome<AnswerOf<G, To, Name>> & { readonly to: Id<To> | null; readonly context: ContextOf<G, K, Name> }
    : never;
}[Owner<G>];

type Returned<Answer> =
  | (keyof Answer extends never
      ? Sync | Record<string, never> | ForwardedToTask<Sync>
      : Answer | ForwardedToTask<DeepReadonly<Answer>>)
  | Forwarded<Answer>;

/** The handlers of both ends of a request. `Who` is the type of their `me`. */
export interface RequestHandlers<S extends Scope, K extends string, Who> {
  /** A handler for each request. It returns the answer, or the result of `me.forward` or `me.forwardToTask`. */
  readonly requests?: keyof RequestsOf<S["game"], K> extends never
    ? Record<string, never>
    : {
        readonly [Name in keyof RequestsOf<S["game"], K> & string]?: (
          me: Who,
          payload: PayloadOf<S["game"], K, Name>,
        ) => Returned<AnswerOf<S["game"], K, Name>>;
      };
  /** A handler for the outcome of each request that this entity asks or forwards. */
  readonly answers?: {
    readonly [Name in RequestName<S["game"]>]?: (me: Who, outcome: Answered<S["game"], K, Name>) => Sync;
  };
}

/** The requests that a client can make of its own player. */
export type ClientRequests<G extends Game, K extends string> = {
  readonly [Name in keyof RequestsOf<G, K> & string as true extends RequestsOf<G, K>[Name]["forClient"]
    ? Name
    : never]: (...payload: PayloadArgument<PayloadOf<G, K, Name>>) => Promise<AnswerOf<G, K, Name>>;
};

/** A request between two stored entities, whose asker has yet to get the outcome. */
export type SavedRequest<G extends Game = Game, Name extends string = RequestName<G>> = {
  [To in Owner<G>]: Name extends keyof RequestsOf<G, To>
    ? {
        readonly from: Id;
        readonly to: Id<To>;
        readonly payload: Readonly<PayloadOf<G, To, Name>>;
        /** Null until it has been answered, or has failed. */
        readonly outcome: RequestOutcome<Readonly<AnswerOf<G, To, Name>>> | null;
      }
    : never;
}[Owner<G>];
