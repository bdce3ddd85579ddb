/** How calls of one kind share a round trip. */
export interface Batching<Request, Answer> {
  /** Begins a batch, and gives the function that adds a request to it if the request fits. The first must always fit. */
  begin(): (request: Request) => boolean;
  /** Gives an answer for each request, or null for one that has to be sent again. At least one must be answered. */
  send(requests: readonly Request[]): Promise<(Answer | null)[]>;
}

interface Call {
  readonly batching: Batching<unknown, unknown>;
  readonly request: unknown;
  readonly resolve: (answer: never) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Sends calls to a database in batches, a limited number of batches at a time. A batch takes the oldest call, and all the
 * waiting calls of the same kind that fit. No call waits for others to join it beyond the present turn of the event loop.
 * So batches grow only when every connection is busy, and the number of calls a second does not depend on the distance.
 */
export class BatchQueue {
  readonly #limit: number;
  readonly #isCausedByRequest: (error: unknown) => boolean;
  #waiting: Call[] = [];
  #running = 0;
  #isScheduled = false;
  #drained: (() => void) | null = null;

  /** `isCausedByRequest` tells the errors that one request's content causes, and after which nothing has been written. */
  constructor(limit: number, isCausedByRequest: (error: unknown) => boolean) {
    this.#limit = limit;
    this.#isCausedByRequest = isCausedByRequest;
  }

  add<Request, Answer>(batching: Batching<Request, Answer>, request: Request): Promise<Answer> {
    if (this.#drained) return Promise.reject(new Error("the store has been closed"));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ batching: batching as Batching<unknown, unknown>, request, resolve, reject });
      this.#schedule();
    });
  }

  /** Takes no more calls, and resolves when those that it has are settled. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      this.#drained = resolve;
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      while (this.#running < this.#limit && this.#waiting.length > 0) this.#startBatch();
      if (this.#running === 0) this.#drained?.();
    });
  }

  #startBatch(): void {
    const { batching } = this.#waiting[0]!;
    const take = batching.begin();
    const [batch, rest]: [Call[], Call[]] = [[], []];
    for (const call of this.#waiting) (call.batching === batching && take(call.request) ? batch : rest).push(call);
    this.#waiting = rest;
    this.#running++;
    void this.#settle(batch).then(() => {
      this.#running--;
      this.#schedule();
    });
  }

  /** No new call joins those that are sent again, so they cannot be held up for ever. */
  async #settle(calls: readonly Call[]): Promise<void> {
    try {
      const answers = await calls[0]!.batching.send(calls.map(({ request }) => request));
      for (const [index, call] of calls.entries()) if (answers[index] !== null) call.resolve(answers[index] as never);
      const unanswered = calls.filter((_, index) => answers[index] === null);
      if (unanswered.length > 0) await this.#settle(unanswered);
    } catch (error) {
      if (calls.length > 1 && this.#isCausedByRequest(error)) {
        await this.#settle(calls.slice(0, calls.length >> 1));
        await this.#settle(calls.slice(calls.length >> 1));
      } else for (const { reject } of calls) reject(error);
    }
  }
}
