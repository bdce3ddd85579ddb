import { Reader } from "../base/bytes.ts";
import { CLIENT_LIMITS, CLIENT_TIMES } from "../base/limits.ts";
import type { RequestFailure } from "../game/requests.ts";
import type { WireAnswer } from "../protocol/wire/answers.ts";
import type { Plain } from "../schema/field.ts";
import type { CommandTable } from "./command-table.ts";

/** Why a request has no answer. The server's own error message is never in it. */
export class RequestError extends Error {
  override name = "RequestError";
  readonly code: RequestFailure | "refused" | "disconnected";
  /** For `refused`: how long after the request the next one would have been taken. Otherwise 0. */
  readonly retrySeconds: number;

  constructor(request: string, code: RequestError["code"], retrySeconds = 0) {
    super(`the request ${request} got no answer: ${code}`);
    this.code = code;
    this.retrySeconds = retrySeconds;
  }
}

interface Pending {
  readonly name: string;
  readonly command: { readonly number: number };
  readonly dueMs: number;
  resolve(answer: Plain): void;
  reject(error: RequestError): void;
}

/** The promises of a session's requests. */
export class PendingRequests {
  readonly #pending = new Set<Pending>();

  /** `table` is null once the client has closed. */
  make(table: CommandTable | null, name: string, payload: unknown, nowMs: number): Promise<Plain> {
    return new Promise((resolve, reject) => {
      if (!table) throw new RequestError(name, "disconnected");
      if (table.commands.isFull || this.#pending.size >= CLIENT_LIMITS.requestsPerClient) {
        throw new RequestError(name, "too_many");
      }
      const command = table.act(name, payload);
      this.#pending.add({ name, command, dueMs: nowMs + CLIENT_TIMES.clientAnswerMs, resolve, reject });
    });
  }

  /** An answer that comes after its request has timed out is ignored. */
  take({ number, status, value }: WireAnswer, table: CommandTable): void {
    for (const pending of this.#pending) {
      if (pending.command.number !== number) continue;
      const [name, from] = [pending.name, new Reader(value)];
      if (status === "ok") pending.resolve(table.readAnswer(name, from));
      else pending.reject(new RequestError(name, status, status === "refused" ? from.uint() / 1000 : 0));
      this.#pending.delete(pending);
    }
  }

  /** Rejects those that are due by this time. */
  fail(code: RequestError["code"], byMs = Infinity): void {
    for (const pending of this.#pending) {
      if (pending.dueMs > byMs) continue;
      this.#pending.delete(pending);
      pending.reject(new RequestError(pending.name, code));
    }
  }
}
