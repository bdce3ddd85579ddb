/** How long a page that is being reloaded or closed may take to let go of a Web Lock. */
const HANDOVER_MS = 300;
/** How long a tab has to defend a lock in `localStorage`, if it has one and if it may be taking it at this very moment. */
const [DEFEND_MS, RACE_MS] = [2000, 50];

const MOST_DEFENCES = 32;

const held = new Map<string, Promise<boolean>>();

/** Takes a lock for as long as this page lives, unless another tab has it. No other tab can have one that `isNew`. */
export function lockForTab(name: string, isNew: boolean): Promise<boolean> {
  const lock =
    held.get(name) ??
    (navigator.locks ? takeWebLock(name) : takeStorageLock(name, isNew)).then((taken) => {
      if (!taken) held.delete(name);
      return taken;
    });
  held.set(name, lock);
  return lock;
}

function takeWebLock(name: string): Promise<boolean> {
  return new Promise((resolve) => {
    const hold = (lock: Lock | null): Promise<never> | undefined => {
      resolve(lock !== null);
      return lock ? new Promise(() => {}) : undefined;
    };
    // The first request also ends in time if it is the browser that is slow, so only the second one's answer means no.
    navigator.locks
      .request(name, { signal: AbortSignal.timeout(HANDOVER_MS) }, hold)
      .catch(() => navigator.locks.request(name, { ifAvailable: true }, hold))
      .catch(() => resolve(false));
  });
}

/**
 * For a page without a secure context, which has no Web Locks. A tab writes its own mark over any that is there, and a
 * living holder writes its mark back. So the mark of a tab that crashed only costs a wait.
 */
async function takeStorageLock(name: string, isNew: boolean): Promise<boolean> {
  const mark = String(Math.random());
  const isOwn = (): boolean => localStorage.getItem(name) === mark;
  const write = (): void => localStorage.setItem(name, mark);
  const untilMs = performance.now() + (localStorage.getItem(name) === null ? RACE_MS : DEFEND_MS);
  write();
  while (!isNew && isOwn() && performance.now() < untilMs) await new Promise((resolve) => setTimeout(resolve, RACE_MS));
  if (!isOwn()) return false;
  let defences = 0;
  let sinceMs = 0;
  addEventListener("storage", ({ key, timeStamp }) => {
    if (key !== name || isOwn()) return;
    if (timeStamp - sinceMs > DEFEND_MS) [defences, sinceMs] = [0, timeStamp];
    // A tab that was frozen may wake to find a new holder, and the two must not write for ever.
    if (defences++ < MOST_DEFENCES) write();
  });
  addEventListener("pagehide", () => isOwn() && localStorage.removeItem(name));
  addEventListener("pageshow", () => localStorage.getItem(name) === null && write());
  return true;
}
