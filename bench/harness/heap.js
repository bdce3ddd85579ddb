/** What this process's objects and buffers take after a full collection. It needs `--expose-gc`. */
export function liveHeapMiB() {
  // The buffers that one collection frees are counted until the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

/** A contender whose server answers the question `liveHeapMiB`. */
export function probed(contender) {
  const flags = ["--expose-gc", "--import", import.meta.resolve("./probe.js")];
  return { ...contender, args: (folder) => [...flags, ...contender.args(folder)] };
}
