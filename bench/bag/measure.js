// Players whose tick handler uses a bag, in virtual time. The process holds the worker, the gateway, the store and the clients.

import { deepStrictEqual } from "node:assert";
import { defineGame, entity, t } from "../../dist/index.js";
import { encode } from "../../dist/ports/encoding.js";
import { defineSetup } from "../../dist/server/index.js";
import { simulate } from "../../dist/testing/index.js";
import { answer } from "../harness/questions.js";

const item = t.record({ kind: t.u16(), count: t.u32(), wear: t.f32(), name: t.string(24) });
const state = { coins: t.u32().private(), bag: t.map(item, 4096).private() };
const game = defineGame({ entities: { hero: entity({ player: true, state }) } });

const ticks = {
  read: (me) => void me.state.bag.get("item7").count,
  item: (me) => void me.state.bag.get("item7").count++,
  coin: (me) => void me.state.coins++,
};

async function measure({ work, items, players, warmup, seconds }) {
  const setup = defineSetup(game, { spaces: { land: {} } });
  const bag = new Map();
  for (let kind = 0; kind < items; kind++) bag.set(`item${kind}`, { kind, count: 1, wear: 0.5, name: `Sword ${kind}` });
  let working = true;
  const hero = setup.entity("hero", { tick: (me) => working && ticks[work](me) });
  const sim = simulate(setup.world({ entities: [hero], join: (_, enter) => enter("hero", { state: { bag } }) }));
  const clients = [];
  while (clients.length < players) clients.push(await sim.connect());
  await sim.advance(warmup);

  const [cpuBefore, sentBefore] = [process.cpuUsage(), sim.counters.bytes_sent];
  await sim.advance(seconds);
  const { user, system } = process.cpuUsage(cpuBefore);
  const sent = sim.counters.bytes_sent - sentBefore;
  // Counting the stored bytes takes CPU time, so it has a window of its own.
  let stored = 0;
  sim.cluster.storage.watchers.add(({ changes }) => {
    stored += encode(changes).length;
  });
  await sim.advance(seconds);

  working = false;
  await sim.advance(2);
  const { me } = clients[0];
  deepStrictEqual({ ...me.state }, sim.entities("hero").find(({ id }) => id === me.id).state);
  deepStrictEqual(sim.violations, []);
  const playerTicks = players * seconds * 20;
  return {
    cpuMicrosPerPlayerTick: (user + system) / playerTicks,
    bytesSentPerPlayerTick: sent / playerTicks,
    bytesStoredPerPlayerTick: stored / playerTicks,
  };
}

answer({ measure });
