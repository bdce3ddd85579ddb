import type { ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { until } from "../until.ts";

/** A rush of connections is over when none has come for this long, and is not waited for longer than that. */
const [QUIET_MS, LONGEST_RUSH_MS] = [60, 400];

/** Keeps requests from failing in a deploy: the new process holds them until it runs, and the old one finishes its own. */
export class RequestGate {
  /** Null once it is open. */
  #held: Set<() => void> | null = new Set();
  #unanswered = 0;
  #heldMs = -Infinity;

  /**
   * Waits while connections keep coming. Node accepts only one in each turn of its event loop, so a process that was
   * already busy with ticks would take seconds to accept the clients of a deploy.
   */
  async awaitRush(): Promise<void> {
    // The old gateways may still be closing their clients.
    this.#heldMs = performance.now();
    await until(() => performance.now() - this.#heldMs > QUIET_MS, LONGEST_RUSH_MS);
  }

  open(): void {
    const held = this.#held ?? [];
    this.#held = null;
    for (const serve of held) serve();
  }

  /** Calls `serve` once the gate is open, unless the connection has ended by then. */
  pass(stream: Duplex, serve: () => void): void {
    const held = this.#held;
    if (!held) serve();
    else {
      held.add(serve);
      this.#heldMs = performance.now();
      stream.on("error", () => {}).once("close", () => held.delete(serve));
    }
  }

  track(response: ServerResponse): void {
    this.#unanswered++;
    response.once("close", () => this.#unanswered--);
  }

  /** Waits until every request has had its answer. */
  async finish(deadlineMs: number): Promise<void> {
    await until(() => this.#unanswered === 0, deadlineMs);
  }
}
