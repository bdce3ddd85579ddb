/** Starts all the steps at once, and calls `done` when each has called back. */
export function inParallel(steps: readonly ((done: () => void) => void)[], done: () => void): void {
  let left = steps.length + 1;
  const finish = (): void => {
    if (--left === 0) done();
  };
  for (const step of steps) step(finish);
  finish();
}
