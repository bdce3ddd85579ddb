// What a chat channel costs with 1,000 watchers, for a short and a long list. After `npm run build`: node bench/watching/measure.js
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { defineGame, entity, service, t } from "../../dist/index.js";
import { defineSetup, serve } from "../../dist/server/index.js";

const WATCHERS = 1000;
const LINES_PER_SECOND = 10;
const SECONDS = 5;

const post = { text: t.string(80), keep: t.u16() };
const game = defineGame({
  entities: { hero: entity({ player: true, actions: { post } }) },
  services: { channel: service({ state: { lines: t.list(t.string(80), 5000) }, messages: { post } }) },
});

async function runServer(data) {
  const setup = defineSetup(game, { spaces: { land: { viewRadius: 4 } } });
  const hero = setup.entity("hero", {
    login: (me) => me.watch(me.service("channel", "lobby")),
    actions: { post: (me, payload) => me.send(me.service("channel", "lobby"), "post", payload) },
  });
  const channel = setup.service("channel", {
    messages: {
      post: ({ state: { lines } }, { text, keep }) => {
        while (lines.length < keep) lines.push(`an earlier line, number ${lines.length}`);
        lines.shift();
        lines.push(text);
      },
    },
  });
  let count = 0;
  const place = () => ({ x: (count % 32) * 8, y: Math.floor(count++ / 32) * 8 });
  const world = setup.world({ entities: [hero, channel], join: (_, enter) => enter("hero", { at: place() }) });
  const running = await serve(world, { port: 0, data, logLevel: "error" });
  process.on("message", () => process.send(process.cpuUsage()));
  process.on("disconnect", () => running.close().then(() => process.exit()));
  process.send(running.url);
}

async function runClients() {
  const data = mkdtempSync(join(tmpdir(), "marchland-watching-"));
  const server = fork(new URL(import.meta.url), [data]);
  const [url] = await once(server, "message");
  const clients = [];
  while (clients.length < WATCHERS)
    clients.push(...(await Promise.all(Array.from({ length: 100 }, () => connect(game, url)))));
  const totals = async () => {
    server.send("cpu");
    const [{ user, system }] = await once(server, "message");
    return { ms: (user + system) / 1000, bytes: clients.reduce((sum, { stats }) => sum + stats.bytesReceived, 0) };
  };
  const say = async (text, keep) => {
    clients[0].me.actions.post({ text, keep });
    const hasIt = ({ watched }) => watched.get("channel.@lobby")?.state.lines.at(-1) === text;
    while (!clients.every(hasIt)) await sleep(200);
  };
  const results = [];
  for (const [keep, talks] of [
    [50, false],
    [50, true],
    [2000, true],
  ]) {
    await say(`keep ${keep} ${talks}`, keep);
    await sleep(1000);
    const [before, lines] = [await totals(), SECONDS * LINES_PER_SECOND];
    for (let line = 0; line < lines; line++) {
      if (talks) clients[0].me.actions.post({ text: `line ${line} of the talk`.padEnd(40, "."), keep });
      await sleep(1000 / LINES_PER_SECOND);
    }
    const after = await totals();
    await say("the end", keep);
    const bytesPerLine = (after.bytes - before.bytes) / WATCHERS / lines;
    results.push({ keep, talks, cpuMsPerSecond: (after.ms - before.ms) / SECONDS, bytesPerLine });
  }
  for (const client of clients) client.close();
  server.disconnect();
  await once(server, "exit");
  rmSync(data, { recursive: true });
  console.log(JSON.stringify(results));
}

await (process.argv[2] ? runServer(process.argv[2]) : runClients());
