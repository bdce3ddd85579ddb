// Real clients that trade, log in all at once, and enter dungeons all at once.

import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { answer } from "../harness/questions.js";
import { percentile, sum } from "../harness/statistics.js";

const paymentMs = 500;
const partySize = 4;
const patienceMs = 40_000;
let tokens = 0;
let crowd = [];

/** Gives the clients that got in. */
async function logIn(url, count) {
  const outcomes = await Promise.allSettled(
    Array.from({ length: count }, () => connect(url, { token: String(tokens++), reconnectSeconds: 0 })),
  );
  const reasons = new Set(outcomes.flatMap(({ reason }) => reason?.message ?? []));
  for (const reason of reasons) console.error(`a login failed: ${reason}`);
  return outcomes.flatMap(({ value }) => value ?? []);
}

async function until(isDone) {
  for (const endMs = performance.now() + patienceMs; !isDone() && performance.now() < endMs; ) await sleep(20);
}

answer({
  async trade({ url, count, warmup, seconds }) {
    const traders = await logIn(url, count);
    if (traders.length < count) throw new Error(`only ${traders.length} of ${count} traders got in`);
    const gold = () => sum(traders.map(({ me }) => me.state.gold));
    const [goldBefore, startMs] = [gold(), performance.now() + warmup * 1000];
    const latencies = [];
    let [sent, received] = [0, 0];
    const play = async (client) => {
      client.onEvent("paid", ({ ms }) => {
        received++;
        if (performance.now() - ms >= startMs) latencies.push(ms);
      });
      await sleep(Math.random() * paymentMs);
      while (performance.now() < startMs + seconds * 1000) {
        client.me.actions.pay({ to: traders[Math.floor(Math.random() * count)].me.id });
        sent++;
        await sleep(paymentMs);
      }
    };
    await Promise.all(traders.map(play));
    await until(() => received >= sent && gold() === goldBefore);
    if (received !== sent || gold() !== goldBefore) {
      throw new Error(`${received} of ${sent} payments arrived, and ${goldBefore} gold became ${gold()}`);
    }
    const [durableP50Ms, durableP99Ms] = [50, 99].map((percent) => percentile(latencies, percent));
    return { payments: latencies.length, durableP50Ms, durableP99Ms };
  },

  async rush({ url, count }) {
    const startMs = performance.now();
    crowd = await logIn(url, count);
    return { loginSeconds: (performance.now() - startMs) / 1000, loginsRefused: count - crowd.length };
  },

  async enterDungeons() {
    const startMs = performance.now();
    const refused = new Set();
    const isInside = ({ space }) => space.name.startsWith("dungeon");
    for (const [index, client] of crowd.entries()) {
      client.onEvent("refused", () => refused.add(client));
      client.me.actions.enter({ party: String(Math.floor(index / partySize)) });
    }
    await until(() => crowd.every((client) => isInside(client) || refused.has(client)));
    return {
      dungeonSeconds: (performance.now() - startMs) / 1000,
      journeysRefused: crowd.filter((client) => !isInside(client)).length,
      disconnected: crowd.filter(({ status }) => status !== "connected").length,
    };
  },
});
