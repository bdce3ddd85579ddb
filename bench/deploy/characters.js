// The stored characters. They are written directly, since 200,000 logins would take too long.

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { openStore } from "../../dist/adapters/store/index.js";
import { idMint } from "../../dist/base/ids.js";
import { loadWorldFile } from "../../dist/cli/world-file.js";
import { newRecord, putEntity } from "../../dist/protocol/rows/entities.js";
import { indexKeyOf } from "../../dist/protocol/rows/rows.js";
import { secret } from "../../dist/server/host.js";
import { enrol, prepareWorld } from "../../dist/server/migrate/prepare.js";

const source = fileURLToPath(new URL("../../test/support/deploy-world.ts", import.meta.url));
const charactersPerCommit = 20_000;

/** The extended version adds a field, renames one, adds a type and moves a wall. */
export function writeWorld(file, isExtended) {
  const version = JSON.stringify({ handlers: 1, isExtended });
  writeFileSync(file, `import { worldOf } from ${JSON.stringify(source)};\nexport default worldOf(${version});\n`);
}

export async function fill(where, file, count) {
  const { rules } = await loadWorldFile(file);
  const store = await openStore(where);
  await prepareWorld(store, rules, { secret });
  const [mint, at] = [idMint(await enrol(store), secret), rules.atlas.start(1)];
  const state = rules.catalog.byName.get("merchant").state.initial();
  for (let first = 0; first < count; first += charactersPerCommit) {
    const changes = Array.from({ length: Math.min(charactersPerCommit, count - first) }, (_, n) =>
      putEntity(newRecord(mint("merchant"), at, state, `stored-${first + n}`), indexKeyOf.offline, null),
    );
    if ((await store.commit(changes)).length > 0) throw new Error("the store was not empty");
  }
  await store.close();
}
