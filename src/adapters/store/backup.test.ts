import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { InputError } from "../../base/errors.ts";
import { byKey, type Row, type Store } from "../../ports/store.ts";
import { backup, restore } from "./backup.ts";
import { memoryStore } from "./memory.ts";
import { checkNotRestoring } from "./restore-marker.ts";

const HEADER = "marchland backup 1\n";
const WORLD = { key: "world", expect: null, put: { indexKey: "world", version: "digest", value: { format: 3 } } };

async function rowsOf(store: Store): Promise<Row[]> {
  return (await store.list(["s", "world"])).sort(byKey);
}

async function world(rows: number, textLength = 4000): Promise<Store> {
  const store = memoryStore();
  const put = (n: number): Omit<Row, "key"> => ({
    indexKey: "s",
    version: `t${n}`,
    value: { text: `${n}`.padEnd(textLength) },
  });
  await store.commit(Array.from({ length: rows }, (_, n) => ({ key: `k${n}`, expect: null, put: put(n) })));
  return store;
}

describe("backup and restore", () => {
  let file: string;
  beforeEach(() => {
    file = join(scratchFolder(), "world.backup");
  });

  async function refusal(contents: Uint8Array | string): Promise<string> {
    writeFileSync(file, contents);
    const store = memoryStore();
    const error = await restore(file, store).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(await store.list(["s"])).toEqual([]);
    await expect(checkNotRestoring(store, "it")).rejects.toThrow("has not finished");
    return (error as InputError).message.replace(file, "FILE");
  }

  it.each([0, 1, 600])("carry %i rows", async (count) => {
    const [from, to] = [await world(count), memoryStore()];
    expect(await backup(from, file)).toBe(count);
    expect(await restore(file, to)).toBe(count);
    expect(await to.list(["s"])).toEqual(await from.list(["s"]));
  });

  it("replace an earlier backup or an empty file, and nothing else", async () => {
    writeFileSync(file, "");
    await backup(await world(1), file);
    await backup(await world(2), file);
    expect(await restore(file, memoryStore())).toBe(2);
    writeFileSync(file, "import source");
    for (const path of [file, dirname(file)]) {
      await expect(backup(await world(1), path)).rejects.toThrow("is not a Marchland backup");
    }
    expect(readFileSync(file, "utf8")).toBe("import source");
    expect(readdirSync(dirname(file))).toEqual(["world.backup"]);
  });

  it.each([
    ["many rows", 2500, 0, [1, 1001, 1001, 501]],
    ["large rows", 7, 400_000, [1, 4, 4, 2]],
  ])("carry %s in commits of a bounded size", async (_, rows, textLength, sizes) => {
    const [from, to] = [await world(rows, textLength), memoryStore()];
    await backup(from, file);
    const commit = vi.spyOn(to, "commit");
    expect(await restore(file, to)).toBe(rows);
    expect(commit.mock.calls.map(([changes]) => changes.length)).toEqual(sizes);
    expect(await rowsOf(to)).toEqual(await rowsOf(from));
  });

  it("leave a marker wherever a restore stops, and keep nothing of it when another backup is restored", async () => {
    const [first, second, other] = [await world(2500, 0), await world(3, 9), `${file}2`];
    for (const store of [first, second]) await store.commit([WORLD]);
    await backup(first, file);
    await backup(second, other);
    for (const allowed of [1, 2, 3]) {
      const store = memoryStore();
      let commits = 0;
      const commit: Store["commit"] = (changes) =>
        commits++ < allowed ? store.commit(changes) : Promise.reject(new Error("disk full"));
      await expect(restore(file, { ...store, commit })).rejects.toThrow(
        "the restore stopped: disk full. Run it again.",
      );
      await expect(checkNotRestoring(store, "it")).rejects.toThrow("has not finished");
      expect(await restore(other, store)).toBe(4);
      expect(await rowsOf(store)).toEqual(await rowsOf(second));
    }
  });

  it("stop a restore that a later one has overtaken", async () => {
    const [second, store, other] = [await world(3, 9), memoryStore(), `${file}2`];
    await backup(await world(2500, 0), file);
    await backup(second, other);
    let commits = 0;
    const commit: Store["commit"] = async (changes) => {
      if (++commits === 3) await restore(other, store);
      return store.commit(changes);
    };
    await expect(restore(file, { ...store, commit })).rejects.toThrow("something else is writing");
    expect(await rowsOf(store)).toEqual(await rowsOf(second));
  });

  it("keep the previous file when a backup fails", async () => {
    writeFileSync(file, `${HEADER}previous`);
    const store = await world(600);
    async function* scan(): AsyncIterable<Row> {
      yield* store.scan();
      throw new Error("connection lost");
    }
    await expect(backup({ ...store, scan }, file)).rejects.toThrow(`${file}: cannot write the backup: connection lost`);
    expect(readFileSync(file, "utf8")).toBe(`${HEADER}previous`);
    expect(readdirSync(dirname(file))).toEqual(["world.backup"]);
  });

  it("name a file that cannot be opened", async () => {
    await expect(backup(memoryStore(), join(file, "inner"))).rejects.toThrow(InputError);
    await expect(restore(file, memoryStore())).rejects.toThrow(`${file}: cannot read the backup: ENOENT`);
  });

  it("refuse a store that is not empty", async () => {
    await backup(await world(3), file);
    const store = await world(1);
    await expect(restore(file, store)).rejects.toThrow("only be restored into an empty store");
    expect(await store.list(["s"])).toHaveLength(1);
  });

  it("say what to do if something else writes to the store meanwhile", async () => {
    await backup(await world(3), file);
    const store = { ...(await world(1)), scan: memoryStore().scan };
    await expect(restore(file, store)).rejects.toThrow(
      `${file}: the restore stopped: something else is writing to the store. Run it again.`,
    );
  });

  it("refuse another kind of file, and a newer format", async () => {
    expect(await refusal("")).toBe("FILE: this is not a Marchland backup.");
    expect(await refusal("marchland backup 2\n")).toContain("FILE: the backup has format 2");
  });

  it("refuse a file that is cut short anywhere", async () => {
    await backup(await world(3), file);
    const whole = readFileSync(file);
    for (let end = HEADER.length; end < whole.length; end++) {
      expect(await refusal(whole.subarray(0, end))).toBe(`FILE: the backup is cut short, at byte ${end}.`);
    }
  });

  it("refuse a changed byte, a missing block and anything after the end", async () => {
    await backup(await world(600), file);
    const whole = readFileSync(file);
    const changed = Buffer.from(whole);
    changed[whole.length - 100]! ^= 1;
    const secondBlock = HEADER.length + 4 + whole.readUInt32BE(HEADER.length);
    const gap = Buffer.concat([Buffer.from(HEADER), whole.subarray(secondBlock)]);
    for (const contents of [changed, gap, Buffer.concat([whole, whole])]) {
      expect(await refusal(contents)).toMatch(/^FILE: the backup is damaged, in the block at byte \d+\.$/);
    }
  });
});
