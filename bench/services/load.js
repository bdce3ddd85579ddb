// One real client that pays into guilds, and a reader of the same store.

import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../../dist/adapters/store/index.js";
import { connect } from "../../dist/client/index.js";
import { listServices } from "../../dist/server/admin/list-services.js";
import { answer } from "../harness/questions.js";
import { median, percentile } from "../harness/statistics.js";
import { bankStep, keyOf, rules } from "./guilds.js";

const queries = 2000;
const patienceMs = 10_000;
let client;
let answers = [];

answer({
  async join({ url }) {
    client = await connect(url, { reconnectSeconds: 0 });
    client.onEvent("deposited", (payload) => answers.push(payload));
  },

  /** Sends one message to each of the guilds with these numbers. */
  async deposit({ numbers, perSecond }) {
    answers = [];
    for (const number of numbers) {
      client.me.actions.deposit({ guild: keyOf(number) });
      await sleep(1000 / perSecond);
    }
    for (const endMs = performance.now() + patienceMs; answers.length < numbers.length && performance.now() < endMs; )
      await sleep(20);
    const answered = answers.map(({ bank }) => Math.floor(bank / bankStep) - 1);
    if (answered.toSorted().join() !== numbers.toSorted().join()) {
      throw new Error(`${numbers.length} messages got ${answers.length} answers, or answers with the wrong banks`);
    }
    const latencies = answers.map(({ ms }) => ms);
    return { medianMs: median(latencies), p99Ms: percentile(latencies, 99) };
  },

  async topTen({ folder, count }) {
    const store = await openStore(folder, { existing: true });
    const expected = Array.from({ length: 10 }, (_, rank) => keyOf(count - 1 - rank)).join();
    const micros = [];
    for (let done = 0; done < queries; done++) {
      const startMs = performance.now();
      const top = await listServices(store, rules, "guild", { by: "bank", descending: true, limit: 10 });
      micros.push(1000 * (performance.now() - startMs));
      if (top.map(({ key }) => key).join() !== expected) throw new Error("the top ten are the wrong guilds");
    }
    await store.close();
    return median(micros);
  },
});
