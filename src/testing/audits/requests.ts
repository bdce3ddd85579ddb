import { LIMITS } from "../../base/limits.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Plain } from "../../schema/field.ts";
import type { UntypedPlayer } from "../bot-script.ts";
import type { Finding } from "./convergence.ts";

/** Follows the requests of one bot through all its logins, to check that each settles. */
export class RequestAudit {
  onAnswer: (player: string, answer: Plain) => void = () => {};
  readonly #pending = new Set<{ readonly id: string; readonly name: string }>();

  /** Unless `isActive`, a request is not made, and its promise waits for ever. `sent` is called for each that becomes a command. */
  follow(me: UntypedPlayer, type: EntityType, isActive: () => boolean, sent: () => void): void {
    let waiting = 0;
    for (const [name, make] of Object.entries(me.requests)) {
      me.requests[name] = (payload) => {
        if (!isActive()) return new Promise(() => {});
        // A bad payload is the script's mistake, so it throws as an action's does.
        type.requests.get(name)!.codec.check(payload ?? {});
        if (waiting++ < LIMITS.requestsPerClient) sent();
        const [request, answer] = [{ id: me.id, name }, make(payload)];
        const settle = (value: Plain | null): void => {
          waiting--;
          this.#pending.delete(request);
          if (value) this.onAnswer(me.id, value);
        };
        this.#pending.add(request);
        answer.then(settle, () => settle(null));
        return answer;
      };
    }
  }

  *findings(): Iterable<Finding> {
    for (const { id, name } of this.#pending) yield ["requests", `the request ${name} of ${id} never settled`, id];
  }
}
