import { vi } from "vitest";
import type { Change } from "../../src/ports/store.ts";
import type { Cluster } from "../../src/testing/simulator/cluster.ts";

/** Keeps back the commits that have such a change, while reads go on. `release` sends them, and `lose` does not. */
export function withholdCommits({ storage }: Cluster, picks: (change: Change, writer: string) => unknown = () => true) {
  const commit = storage.commit.bind(storage);
  const withheld: (() => void)[] = [];
  const spy = vi.spyOn(storage, "commit").mockImplementation((writer, changes, done) => {
    if (!changes.some((change) => picks(change, writer))) return commit(writer, changes, done);
    // The audits compare a commit with its worker's memory as of now.
    for (const watch of storage.senders) watch(writer, changes);
    withheld.push(() => commit(writer, changes, done));
  });
  const lose = (): void => spy.mockRestore();
  const release = (): void => {
    lose();
    for (const send of withheld) send();
  };
  return { withheld, release, lose };
}

/** Makes such reads at once, but keeps back what they found. Calling one of the results gives that answer. */
export function withholdAnswers(process: Cluster["workers"][number], picks: (keys: readonly string[]) => boolean) {
  const read = process.read.bind(process);
  const late: (() => void)[] = [];
  vi.spyOn(process, "read").mockImplementation((keys, done) =>
    read(keys, picks(keys) ? (rows) => void late.push(() => process.enter(() => done(rows))) : done),
  );
  return late;
}
