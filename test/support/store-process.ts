// Another process on a data folder. In a race it says "ready", and starts its job when it is sent any message.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openLmdbStore } from "../../src/adapters/store/lmdb.ts";
import { lockFolder } from "../../src/adapters/store/lock.ts";
import { messageOf } from "../../src/base/errors.ts";

const [job, dir] = process.argv.slice(2) as [string, string];

async function start(): Promise<void> {
  process.send!("ready");
  await once(process, "message");
}

const jobs: Record<string, () => Promise<void>> = {
  /** Races to create a hundred rows, and says which it won. */
  async claim(): Promise<void> {
    const store = await openLmdbStore(dir);
    await start();
    const won: number[] = [];
    for (let n = 0; n < 100; n++) {
      const put = { indexKey: "claims", version: `${process.pid}`, value: new Uint8Array(5000) };
      if ((await store.commit([{ key: `claim${n}`, expect: null, put }])).length === 0) won.push(n);
    }
    process.send!(won);
  },

  /** Raises the count in every row of an index key together, for ever, and says each count that it has committed. */
  async count(): Promise<void> {
    const store = await openLmdbStore(dir);
    await start();
    for (;;) {
      const rows = await store.list(["counts"]);
      const count = Number(rows[0]!.version) + 1;
      const put = { indexKey: "counts", version: `${count}`, value: count };
      const failed = await store.commit(rows.map(({ key, version }) => ({ key, expect: version, put })));
      if (failed.length === 0) process.send!(count);
    }
  },

  /** Says what came of a small commit, a large one and another small one. */
  async fill(): Promise<void> {
    const store = await openLmdbStore(dir);
    const outcomes: unknown[] = [];
    for (const size of [1, 8 << 20, 2]) {
      const put = { indexKey: "s", version: "", value: new Uint8Array(size) };
      outcomes.push(await store.commit([{ key: `k${size}`, expect: null, put }]).catch(messageOf));
    }
    process.send!(outcomes);
  },

  /** Says nothing, and ends once it has made the row "b" in each store within the folder. */
  async put(): Promise<void> {
    for (const name of readdirSync(dir)) {
      const store = await openLmdbStore(join(dir, name));
      await store.commit([{ key: "b", expect: null, put: { indexKey: "s", version: "t", value: 1 } }]);
      await store.close();
    }
  },

  async lock(): Promise<void> {
    await start();
    process.send!(await lockFolder(dir).then(() => "locked", messageOf));
  },
};

process.on("disconnect", () => process.exit());
await jobs[job!]!();
