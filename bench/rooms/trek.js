// A long walk in virtual time that changes nothing, and what it leaves in the store.

import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import * as shared from "../../dist/index.js";
import * as server from "../../dist/server/index.js";
import { simulate } from "../../dist/testing/index.js";
import { answer } from "../harness/questions.js";

const file = fileURLToPath(new URL("world.ts", import.meta.url));
const jiti = createJiti(file, { virtualModules: { marchland: shared, "marchland/server": server } });
const side = Number(process.env.BENCH_SIDE);
/** Walkers of these numbers are on Pale, which has no closed rooms to go round. */
const names = Array.from({ length: 10 }, (_, index) => String(1 + 9 * index));
/** Long enough for rooms to go, and then for their regions' rows to be swept away. */
const restSeconds = 300;

/** East once round the planet, then a row further north. */
function setOut(client, visited, goal) {
  let steps = 0;
  client.onRoom(({ x, y }) => {
    visited.add(`${x},${y}`);
    if (visited.size < goal) client.me.actions.step({ direction: ++steps % side === 0 ? "n" : "e" });
  });
}

answer({
  async walk({ rooms }) {
    const sim = simulate((await jiti.import(file)).default);
    const { storage } = sim.cluster;
    const countRows = () => [...storage.rows.rows()].length;
    const joinAll = async () => {
      const clients = [];
      for (const [name, keys] of guests) {
        const kept = { getItem: (key) => keys.get(key) ?? null, setItem: (key, value) => keys.set(key, value) };
        clients.push(await sim.connect({ name, storage: kept }));
      }
      await sim.advance(2);
      return clients;
    };
    const leaveAll = async (clients) => {
      for (const client of clients) client.close();
      await sim.advance(restSeconds);
    };
    const guests = names.map((name) => [name, new Map()]);

    // A first visit makes the walkers' own rows, so that both counts have them.
    await leaveAll(await joinAll());
    const rowsBefore = countRows();
    let roomWrites = 0;
    storage.watchers.add(({ changes }) => {
      roomWrites += changes.filter(({ key }) => /^(slot\/|entity\/(?!explorer))/.test(key)).length;
    });
    const clients = await joinAll();
    const visited = new Set();
    for (const client of clients) setOut(client, visited, rooms);
    await sim.until(() => visited.size >= rooms, rooms);
    await leaveAll(clients);
    if (sim.violations.length > 0) throw new Error(sim.violations[0].message);
    return {
      roomsVisited: visited.size,
      roomsWoken: sim.counters.rooms_woken,
      liveRoomsAfter: sim.rooms().length,
      roomWrites,
      rowsBefore,
      rowsGained: countRows() - rowsBefore,
    };
  },
});
