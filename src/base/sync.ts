/** Refuses a promise from game code, whose rejection would otherwise end the process. */
export function checkSync<T>(result: T): T {
  if (typeof result !== "object" || result === null || !("then" in result && "catch" in result)) return result;
  (result as unknown as Promise<unknown>).catch(() => {});
  throw new TypeError("it must not be async: slow work belongs in a task");
}
