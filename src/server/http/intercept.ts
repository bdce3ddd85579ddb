import type { EventEmitter } from "node:events";

/**
 * Passes an event to `take` before any listener gets it, including listeners that are added later. If `take` returns
 * true, the listeners never get the event: an emitter has no other way to stop an event. Returns a function that undoes
 * this.
 */
export function intercept<Args extends unknown[]>(
  emitter: EventEmitter,
  event: string,
  take: (...args: Args) => boolean,
): () => void {
  const inner = emitter.emit;
  let active = true;
  const outer = (name: string | symbol, ...args: unknown[]): boolean =>
    (active && name === event && take(...(args as Args))) || inner.call(emitter, name, ...args);
  emitter.emit = outer;
  return () => {
    active = false;
    if (emitter.emit === outer) emitter.emit = inner;
  };
}
