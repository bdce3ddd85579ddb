const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 15_000;

interface RetryOptions {
  readonly signal?: AbortSignal;
  /** Called after each failure. It may throw, to stop trying. */
  readonly failed?: (error: unknown) => void;
}

/** Repeats an attempt at growing intervals until it succeeds. Rejects if the signal is aborted. */
export async function keepTrying<T>(attempt: () => Promise<T>, { signal, failed }: RetryOptions = {}): Promise<T> {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      failed?.(error);
    }
    // The jitter keeps a crowd of pages from returning at the same moment.
    await new Promise((resolve) => setTimeout(resolve, waitMs * (0.5 + Math.random() / 2)));
  }
}

/**
 * Whether the server has a file, since an image or an audio element does not say why it has failed. Rejects if the
 * server cannot say now.
 */
export async function isServed(url: string): Promise<boolean> {
  const response = await fetch(url);
  await response.body?.cancel();
  if (!response.ok && response.status !== 404) throw new Error(`the server answered ${response.status}`);
  return response.ok;
}
