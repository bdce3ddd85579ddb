import type { Id } from "../../base/ids.ts";
import type { RequestOutcome } from "../../game/requests.ts";
import type { Plain } from "../../schema/field.ts";
import type { DurableRecord } from "./rows.ts";

/** A request of the player's own client. `number` is that of its command. */
export interface ClientCaller {
  readonly kind: "client";
  readonly session: number;
  readonly number: number;
  readonly name: string;
}

/** Who waits for the outcome of a request, and so how the outcome travels. */
export type RequestCaller =
  | ClientCaller
  /** An entity that has a task with this key. */
  | { readonly kind: "task"; readonly from: Id; readonly key: string }
  /** The sender of this row. */
  | { readonly kind: "durable"; readonly message: DurableRecord };

/** What a request inherits when it is forwarded. */
export interface RequestBounds {
  /** After this time its handler is not run. */
  readonly dueMs: number;
  readonly forwards: number;
}

/** What an asker needs when the outcome comes. */
export interface Continuation {
  readonly context: Plain;
  /** For a request that was forwarded: who gets the outcome after the asker. */
  readonly caller?: RequestCaller;
}

/** What makes a durable message a request. It has an outcome from the stage `delivered` on, and never returns. */
export interface DurableRequest extends RequestBounds, Continuation {
  readonly outcome?: RequestOutcome;
}

/** The same request with its outcome, on its way back to the asker. */
export function withOutcome(message: DurableRecord, outcome: RequestOutcome): DurableRecord {
  return { ...message, stage: "delivered", request: { ...message.request!, outcome } };
}
