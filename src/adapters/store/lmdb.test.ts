import { type ChildProcess, execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "lmdb";
import { describe, expect, it, onTestFinished } from "vitest";
import { crash, forkScript, nextMessage, scratchFolder } from "../../../test/support/scratch.ts";
import { InputError } from "../../base/errors.ts";
import type { Store } from "../../ports/store.ts";
import { openStore } from "./index.ts";
import { lockFolder } from "./lock.ts";

/** Starts processes, and sets them all going at once. */
async function race(count: number, job: string, dir: string): Promise<ChildProcess[]> {
  const children = Array.from({ length: count }, () => forkScript("store-process.ts", [job, dir]));
  await Promise.all(children.map(nextMessage));
  for (const child of children) child.send("go");
  return children;
}

async function openForTest(dir: string): Promise<Store> {
  const store = await openStore(dir);
  onTestFinished(() => store.close());
  return store;
}

describe("an LMDB folder", () => {
  it("G1: gives each row to exactly one of several processes, and shows their commits at once", async () => {
    const dir = scratchFolder();
    const store = await openForTest(dir);
    expect(await store.list(["claims"])).toEqual([]);
    const children = await race(3, "claim", dir);
    const won = (await Promise.all(children.map(nextMessage))) as number[][];
    expect(won.flat()).toHaveLength(100);
    for (const [index, numbers] of won.entries()) {
      const rows = await store.read(numbers.map((n) => `claim${n}`));
      expect(rows.map((row) => row?.version)).toEqual(numbers.map(() => `${children[index]!.pid}`));
    }
  });

  it("G1: answers no kind of call from a snapshot that is older than another process's commit", async () => {
    const dir = scratchFolder();
    const [reads, lists, commits, scans] = await Promise.all([0, 1, 2, 3].map((n) => openForTest(join(dir, `${n}`))));
    await Promise.all([reads, lists, commits, scans].map((store) => store.read(["b"])));
    // No timer may run from here on, since lmdb would renew its snapshots by itself.
    const script = fileURLToPath(new URL("../../../test/support/run-script.js", import.meta.url));
    execFileSync(process.execPath, [script, "store-process.ts", "put", dir]);
    const scan = scans.scan()[Symbol.asyncIterator]();
    const answers = [reads.read(["b"]), lists.list(["s"]), commits.commit([{ key: "b", expect: "t" }]), scan.next()];
    expect(await Promise.all(answers)).toMatchObject([[{ key: "b" }], [{ key: "b" }], [], { value: { key: "b" } }]);
    await scan.return();
  });

  it("keeps nothing of a row that has moved and been deleted", async () => {
    const dir = scratchFolder();
    const store = await openStore(dir);
    await store.commit([{ key: "a", expect: null, put: { indexKey: "s", version: "t", value: 1 } }]);
    await store.commit([{ key: "a", expect: "t", put: { indexKey: "other", version: "t", value: 2 } }]);
    await store.commit([{ key: "a", expect: "t", put: null }]);
    await store.close();
    const root = open({ path: dir });
    onTestFinished(() => root.close());
    expect(["heads", "values", "shelves"].map((name) => root.openDB(name, {}).getStats().entryCount)).toEqual([
      0, 0, 0,
    ]);
  });

  it("keeps every finished commit, and no part of another, when its writers are killed", async () => {
    const dir = scratchFolder();
    const keys = Array.from({ length: 300 }, (_, n) => `k${n}`);
    const first = await openStore(dir);
    await first.commit(keys.map((key) => ({ key, expect: null, put: { indexKey: "counts", version: "0", value: 0 } })));
    await first.close();

    const counts: number[] = [];
    for (let round = 0; round < 2; round++) {
      const writers = await race(2, "count", dir);
      for (const writer of writers) writer.on("message", (count) => counts.push(count as number));
      // The second must carry on past any lock that the first died holding.
      for (const writer of writers) {
        const enough = counts.length + 15;
        await expect.poll(() => counts.length, { interval: 7, timeout: 20_000 }).toBeGreaterThan(enough);
        await crash(writer);
      }
      const store = await openStore(dir);
      const values = new Set((await store.read(keys)).map((row) => row?.value));
      await store.close();
      expect(values.size).toBe(1);
      expect([...values][0]).toBeGreaterThanOrEqual(Math.max(...counts));
    }
    expect(new Set(counts).size).toBe(counts.length);
  });

  it("says why when there is no room for a commit, and takes those that fit", async () => {
    const dir = scratchFolder();
    const limited = { execPath: "sh", execArgv: ["-c", 'ulimit -f 4096; exec "$0" "$@"', process.execPath] };
    const child = forkScript("store-process.ts", ["fill", dir], { ...limited, silent: true });
    expect(await nextMessage(child)).toEqual([[], expect.stringMatching(/too large|Input.output error/i), []]);
    expect((await (await openForTest(dir)).list(["s"])).map(({ key }) => key)).toEqual(["k1", "k2"]);
  });

  it("finishes its commits before it closes, and then refuses", async () => {
    const dir = join(scratchFolder(), "new", "world.v2");
    const store = await openStore(dir);
    const commit = store.commit([{ key: "a", expect: null, put: { indexKey: "s", version: "t", value: 1 } }]);
    await store.close();
    expect(await commit).toEqual([]);
    await expect(store.read(["a"])).rejects.toThrow("the store is closed");
    await expect(store.commit([{ key: "b", expect: null }])).rejects.toThrow("the store is closed");
    expect(await (await openForTest(dir)).list(["s"])).toHaveLength(1);
  });

  it("is refused and left alone if a newer release wrote it", async () => {
    const dir = scratchFolder();
    const root = open({ path: dir });
    await root.openDB("meta", { encoding: "json", useVersions: true }).put("layout", 2);
    await root.close();
    const before = readFileSync(join(dir, "data.mdb"));
    await expect(openStore(dir)).rejects.toThrow(InputError);
    await expect(openStore(dir)).rejects.toThrow(`${dir}: the data has layout 2`);
    expect(readFileSync(join(dir, "data.mdb")).equals(before)).toBe(true);
  });

  it("is refused if it is a file", async () => {
    const file = join(scratchFolder(), "file");
    writeFileSync(file, "text");
    await expect(openStore(file)).rejects.toThrow(InputError);
    await expect(lockFolder(file)).rejects.toThrow(InputError);
  });

  it("is refused if it holds something else", async () => {
    const dir = scratchFolder();
    writeFileSync(join(dir, "data.mdb"), "text".repeat(5000));
    await expect(openStore(dir)).rejects.toThrow(`${dir}: cannot open the store`);
  });

  it("is refused and left alone if its file is cut short", async () => {
    const dir = scratchFolder();
    const store = await openStore(dir);
    const put = { indexKey: "s", version: "t", value: "x".repeat(500) };
    await store.commit(Array.from({ length: 200 }, (_, n) => ({ key: `k${n}`, expect: null, put })));
    await store.close();
    const whole = readFileSync(join(dir, "data.mdb"));
    for (const size of [0, 100, 4096, 5000, 8192, 65_536, whole.length - 4096, whole.length - 1]) {
      writeFileSync(join(dir, "data.mdb"), whole.subarray(0, size));
      await expect(openStore(dir)).rejects.toThrow(size > 4096 ? `cut short, at byte ${size}` : "cannot open");
      expect(statSync(join(dir, "data.mdb")).size).toBe(size);
    }
  });

  it("opens if its file lacks only free pages, which LMDB does not always write", async () => {
    const dir = scratchFolder();
    const store = await openStore(dir);
    await store.commit([{ key: "a", expect: null, put: { indexKey: "s", version: "t", value: 1 } }]);
    await store.close();
    const root = open({ path: dir });
    const spare = root.openDB("spare", {});
    const isShort = (): boolean => {
      const { pageSize, lastPageNumber } = root.getStats();
      return statSync(join(dir, "data.mdb")).size <= lastPageNumber * pageSize;
    };
    for (let count = 100; count < 5000 && !isShort(); count += 100) {
      root.transactionSync(() => {
        for (let n = 0; n < count; n++) spare.putSync(n, "x".repeat(500));
        for (let n = count - 1; n >= 0; n--) spare.removeSync(n);
      });
    }
    expect(isShort()).toBe(true);
    await root.close();
    expect(await (await openForTest(dir)).list(["s"])).toHaveLength(1);
  });

  it("is closed to other users, new or old, but a folder that holds other files keeps its mode", async () => {
    const dir = join(scratchFolder(), "new");
    const paths = (): string[] => [dir, ...readdirSync(dir).map((name) => join(dir, name))];
    const openPaths = async (): Promise<string[]> => {
      const release = await lockFolder(dir);
      await (await openStore(dir)).close();
      await release();
      return paths().filter((path) => statSync(path).mode & 0o077);
    };
    expect(await openPaths()).toEqual([]);
    for (const path of paths()) chmodSync(path, 0o755);
    expect(await openPaths()).toEqual([]);
    writeFileSync(join(dir, "index.html"), "");
    for (const path of paths()) chmodSync(path, 0o755);
    expect(await openPaths()).toEqual([dir, join(dir, "index.html")]);
  });

  it("is not what a URL of an unknown kind means", async () => {
    await expect(openStore("mysql://name:secret@127.0.0.1/world")).rejects.toThrow(
      new InputError('A store is a folder or a postgres:// URL, not a "mysql://" URL.'),
    );
  });
});

describe("lockFolder", () => {
  it("refuses a second server until the first lets go, however long the path", async () => {
    const dir = join(scratchFolder(), "a".repeat(200), "b".repeat(200));
    const release = await lockFolder(dir);
    await expect(lockFolder(dir)).rejects.toThrow(InputError);
    const [other] = await race(1, "lock", dir);
    expect(await nextMessage(other!)).toContain(`${dir}: another server (process ${process.pid})`);
    await release();
    await release();
    await (await lockFolder(dir))();
  });

  it("admits one of two servers that start together, and is free once that one is killed", async () => {
    const dir = scratchFolder();
    const servers = await race(2, "lock", dir);
    const answers = await Promise.all(servers.map(nextMessage));
    expect(answers.filter((answer) => answer === "locked")).toHaveLength(1);
    await expect(lockFolder(dir)).rejects.toThrow("another server");
    await crash(servers[answers.indexOf("locked")]!);
    await (await lockFolder(dir))();
  });
});
