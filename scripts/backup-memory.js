// Measures the peak memory of backup, restore and check, on Linux, after `npm run build`.
// Usage: node scripts/backup-memory.js CHARACTERS [URL of an empty PostgreSQL database]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { backup, restore } from "../dist/adapters/store/backup.js";
import { memoryStore } from "../dist/adapters/store/memory.js";

const [characters, postgres] = process.argv.slice(2);
if (!(Number(characters) > 0)) throw new Error("give the number of characters");
process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const SAMPLE = "test/support/release";

/** The sample world, with copies of one of its characters. Each has a user, and ten items in its bag. */
async function* scan() {
  const sample = memoryStore();
  await restore(`${SAMPLE}/world.backup`, sample);
  const rows = [];
  for await (const row of sample.scan()) rows.push(row);
  yield* rows;
  const hero = rows.find(({ key, value }) => key.startsWith("entity/") && value.player);
  const user = rows.find(({ key }) => key === `user/${hero.value.player.user}`);
  for (let n = 0; n < Number(characters); n++) {
    const [id, name] = [`${hero.value.id}x${n}`, `user${n}`];
    const bag = new Map([["main", Array.from({ length: 10 }, (_, i) => ({ name: `item${i}`, wear: (n % 8) / 8 }))]]);
    const value = { ...hero.value, id, state: { gold: n, bag }, player: { ...hero.value.player, user: name } };
    yield { ...hero, key: `entity/${id}`, indexKey: "offline", value };
    yield { ...user, key: `user/${name}` };
  }
}

async function measure(label, ...args) {
  const child = spawn(process.execPath, ["dist/cli/main.js", ...args], { stdio: ["ignore", "ignore", "inherit"] });
  const peaks = { RssAnon: 0, VmHWM: 0 };
  const timer = setInterval(() => {
    const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
    for (const [, name, kiB] of status.matchAll(/^(RssAnon|VmHWM):\s+(\d+)/gm))
      peaks[name] = Math.max(peaks[name], Math.round(kiB / 1024));
  }, 10);
  const [status] = await once(child, "exit").finally(() => clearInterval(timer));
  if (status !== 0) throw new Error(`${label} failed`);
  console.log(`${label}: ${peaks.RssAnon} MiB anonymous, ${peaks.VmHWM} MiB with mapped files`);
}

const folder = mkdtempSync(join(tmpdir(), "marchland-memory-"));
try {
  const file = join(folder, "world.bak");
  await backup({ scan }, file);
  const stores = { LMDB: ["--data", join(folder, "data")], ...(postgres && { PostgreSQL: ["--store", postgres] }) };
  for (const [name, flags] of Object.entries(stores)) {
    await measure(`restore, ${name}`, "restore", file, ...flags);
    await measure(`backup, ${name}`, "backup", join(folder, "copy.bak"), ...flags);
  }
  await measure("check --backup", "check", `${SAMPLE}/world.ts`, "--backup", file);
} finally {
  rmSync(folder, { recursive: true });
}
