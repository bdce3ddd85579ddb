import { createHash } from "node:crypto";
import type { MemoryRows } from "../../adapters/store/memory.ts";
import type { Row } from "../../ports/store.ts";
import { openAdmin } from "../../server/admin/admin.ts";
import type { Cluster } from "./cluster.ts";
import type { Process } from "./process.ts";

/** The admin object on the simulated store and bus. Without a process, it belongs to an app outside that never crashes. */
export function simulatedAdmin(cluster: Cluster, process?: Process): ReturnType<typeof openAdmin> {
  const { storage, network, timeline, random } = cluster;
  const address = (): string => process?.address ?? "admin";
  const survives = (): boolean => process?.survives() ?? true;
  /** The promise never settles if the process has ended. */
  const call = <T>(start: (done: (answer: T | null) => void) => void): Promise<T> =>
    new Promise((resolve, reject) =>
      start((answer) => {
        const settle = (): void => (answer === null ? reject(new Error("a simulated fault")) : resolve(answer));
        if (process) process.enter(settle);
        else settle();
      }),
    );
  const query = <T>(ask: (rows: MemoryRows) => T): Promise<T> => call((done) => storage.query(address(), ask, done));
  const hash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);
  return openAdmin(cluster.rules, {
    store: {
      read: (keys) => query((rows) => rows.read(keys)),
      list: (indexKeys) => query((rows) => rows.list(indexKeys)),
      range: (range) => query((rows) => rows.range(range)),
      commit: (changes) => call((done) => survives() && storage.commit(address(), changes, done)),
      async *scan(): AsyncIterable<Row> {
        yield* await query((rows) => rows.rows());
      },
    },
    send: (to, packet) => survives() && network.send(address(), to, packet),
    now: () => process?.now() ?? timeline.now,
    steady: () => timeline.now,
    sleep: (ms) => call((done) => timeline.after(ms, () => done(true))),
    secret: () => hash(`${random()} ${random()}`),
    hash,
  });
}
