// Real clients that walk and pay each other, and time how long each waits for an answer.

import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { answer } from "../harness/questions.js";
import { percentile, sum } from "../harness/statistics.js";

/** Each client acts this often, so the longest wait is the pause to within this much. */
const turnMs = 250;
const turnsPerPayment = 2;
let merchants = [];
let playing;

const gold = () => sum(merchants.map(({ client }) => client.me.state.gold));

function takeTurn(merchant, number) {
  const { me } = merchant.client;
  const turn = merchant.sentMs.push(performance.now());
  const pays = (turn + number) % turnsPerPayment === 0;
  if (pays) me.move({ x: Math.cos(number + turn / 20), y: Math.sin(number + turn / 20) });
  const to = pays ? merchants[Math.floor(Math.random() * merchants.length)].client.me.id : null;
  me.actions.pay({ turn, to, gold: 1, aloud: false });
}

answer({
  async join({ url, count }) {
    const clients = await Promise.all(Array.from({ length: count }, (_, n) => connect(url, { token: String(n) })));
    merchants = clients.map((client) => {
      const merchant = { client, sentMs: [], answers: 0, waitMs: 0 };
      client.onEvent("paid", ({ turn }) => {
        merchant.answers++;
        merchant.waitMs = Math.max(merchant.waitMs, performance.now() - merchant.sentMs[turn - 1]);
      });
      return merchant;
    });
    playing = setInterval(() => merchants.forEach(takeTurn), turnMs);
    return gold();
  },

  forget() {
    for (const merchant of merchants) merchant.waitMs = 0;
  },

  async finish({ goldBefore }) {
    clearInterval(playing);
    const isSettled = () =>
      gold() === goldBefore && merchants.every(({ answers, sentMs }) => answers === sentMs.length);
    for (const endMs = performance.now() + 10_000; !isSettled() && performance.now() < endMs; ) await sleep(20);
    if (!isSettled()) throw new Error("an action, an event or some gold was lost");
    if (merchants.some(({ client }) => client.me.state.logins !== 1)) throw new Error("a player was logged out");
    const waits = merchants.map(({ waitMs }) => waitMs);
    return { medianWaitMs: percentile(waits, 50), longestWaitMs: Math.max(...waits) };
  },
});
