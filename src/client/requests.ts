import { Reader } from "../base/bytes.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import type { RequestFailure } from "../game/requests.ts";
import type { WireAnswer } from "../protocol/wire/answers.ts";
import type { TypeDescription } from "../protocol/wire/welcome.ts";
import type { Codec, Plain } from "../schema/field.ts";
import { fieldFrom } from "../schema/t.ts";
import type { Commands } from "./commands.ts";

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

/** One of the own type's requests. `index` counts on from its actions. */
export interface KnownRequest {
  readonly name: string;
  readonly index: number;
  readonly codec: Codec<Plain>;
  readonly answer: Codec<Plain>;
}

export function requestsOf({ actions, requests }: TypeDescription): KnownRequest[] {
  return requests.map(([name, ...descriptors], index) => {
    const [codec, answer] = descriptors.map((descriptor) => fieldFrom(descriptor).codec as Codec<Plain>);
    return { name, index: actions.length + index, codec: codec!, answer: answer! };
  });
}

interface Pending {
  readonly request: KnownRequest;
  readonly command: { readonly number: number };
  readonly dueMs: number;
  resolve(answer: Plain): void;
  reject(error: RequestError): void;
}

/** The promises of a session's requests. */
export class PendingRequests {
  readonly #pending = new Set<Pending>();

  /** `commands` is null once the client has closed. */
  make(commands: Commands | null, request: KnownRequest, payload: unknown, nowMs: number): Promise<Plain> {
    return new Promise((resolve, reject) => {
      if (!commands) throw new RequestError(request.name, "disconnected");
      if (commands.isFull || this.#pending.size >= LIMITS.requestsPerClient) {
        throw new RequestError(request.name, "too_many");
      }
      const command = commands.act(request.index, request.codec, payload);
      this.#pending.add({ request, command, dueMs: nowMs + TIMES.clientAnswerMs, resolve, reject });
    });
  }

  /** An answer that comes after its request has timed out is ignored. */
  take({ number, status, value }: WireAnswer): void {
    for (const pending of this.#pending) {
      if (pending.command.number !== number) continue;
      const [{ name, answer }, from] = [pending.request, new Reader(value)];
      if (status === "ok") pending.resolve(answer.read(from));
      else pending.reject(new RequestError(name, status, status === "refused" ? from.uint() / 1000 : 0));
      this.#pending.delete(pending);
    }
  }

  /** Rejects those that are due by this time. */
  fail(code: RequestError["code"], byMs = Infinity): void {
    for (const pending of this.#pending) {
      if (pending.dueMs > byMs) continue;
      this.#pending.delete(pending);
      pending.reject(new RequestError(pending.request.name, code));
    }
  }
}
