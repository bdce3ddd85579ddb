import { setTimeout as sleep } from "node:timers/promises";
import { ask } from "../harness/questions.js";
import { sum } from "../harness/statistics.js";
import { checkViews } from "../walk/views.js";
import { blowSeconds, bossHealth, partyOf } from "./rules.js";

export const sight = { nearest: 300 };
/** After the usual wait: for the boss's last blow, and for the updates that a client's bandwidth budget has deferred. */
const settleSeconds = 3;

function expectEqual(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: ${actual}, and ${expected} were expected`);
}

/** Checks, once everybody has stopped, that all the work was done and that each decoded view is right. */
export async function checkFight(load) {
  await sleep(settleSeconds * 1000);
  await ask(load, "each", "report");
  await sleep(1500);
  const records = await ask(load, "each", "record");
  const decoders = records.filter(({ decoded }) => decoded);
  const { reports } = decoders[0].decoded;
  const sent = (action) => sum(records.map((record) => record.sent[action] ?? 0));
  const tallied = (name) => sum(Object.values(reports).map(({ tally }) => tally[name]));

  for (const { name, decoded } of decoders) {
    if (decoded.leaks.length > 0) throw new Error(`${name} was shown the stealthy ${decoded.leaks[0]}`);
    expectEqual(`reports that ${name} heard`, Object.keys(decoded.reports).length, records.length);
    expectEqual(`chats that ${name} heard`, decoded.chats, sent("chat"));
  }
  // The boss is among the nearest only for those near the middle.
  const boss = decoders.find(({ decoded }) => decoded.boss)?.decoded.boss;
  if (!boss) throw new Error("no decoding client sees the boss");
  const { seconds } = records[0];
  expectEqual("hits on the boss", bossHealth - boss.health, sent("hit"));
  expectEqual("heals cast", tallied("healsCast"), sent("heal"));
  expectEqual("heals taken", tallied("healsTaken"), tallied("healsGiven"));
  expectEqual("blows taken", tallied("blows"), boss.blows * records.length);
  if (boss.blows < seconds / blowSeconds - 1) throw new Error(`the boss struck ${boss.blows} times in ${seconds} s`);
  for (const { name, sent } of records) expectEqual(`stealth of ${name}`, reports[name].stealthy, sent.sneak % 2 === 1);

  return {
    ...checkFightersViews(await ask(load, "poses"), reports),
    hitsPerSecond: sent("hit") / seconds,
    healsTakenPerSecond: tallied("healsTaken") / seconds,
    chatsPerSecond: sent("chat") / seconds,
    stealthyPlayers: Object.values(reports).filter(({ stealthy }) => stealthy).length,
    stealthyFriendsSeen: sum(decoders.map(({ decoded }) => decoded.stealthyFriends)),
  };
}

/** Each view is compared with a world that has only the players whom its viewer may see. */
function checkFightersViews({ own, starts, planned, views }, reports) {
  const results = Object.entries(views).map(([viewer, view]) => {
    const maySee = (name) => !reports[name].stealthy || partyOf(name) === partyOf(viewer);
    const allowed = (poses) => Object.fromEntries(Object.entries(poses).filter(([name]) => maySee(name)));
    for (const [name, { health }] of Object.entries(view)) {
      if (!maySee(name)) throw new Error(`${viewer} sees ${name}, who is stealthy`);
      expectEqual(`health of ${name}, as ${viewer} has it`, health, reports[name].health);
    }
    return checkViews({ truth: allowed(own), starts, planned: allowed(planned), views: { [viewer]: view } }, sight);
  });
  return {
    viewsChecked: results.length,
    othersSeen: sum(results.map(({ othersSeen }) => othersSeen)) / results.length,
    worstErrorMetres: Math.max(...results.map(({ worstErrorMetres }) => worstErrorMetres)),
    driftMetres: results[0].driftMetres,
  };
}
