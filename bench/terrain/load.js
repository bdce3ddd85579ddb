// Real clients that all join at once, time the wait for the ground, and then wander.

import { connect } from "../../dist/client/index.js";
import { answer } from "../harness/questions.js";
import { median, sum } from "../harness/statistics.js";
import { heightAt } from "./land.js";

const clients = [];

/** Only a patch, and no coarse tile, is this close to the file at the samples underfoot. */
function hasGround(client) {
  const [x, y] = [Math.round(client.me.x), Math.round(client.me.y)];
  return [0, 1, 2].every((dx) => Math.abs((client.heightAt(x + dx, y) ?? Number.NaN) - heightAt(x + dx, y)) < 0.003);
}

async function join(url, index) {
  const startMs = performance.now();
  const client = await connect(url, { name: String(index), reconnectSeconds: 0 });
  if (!hasGround(client)) await new Promise((done) => client.onFrame(() => hasGround(client) && done()));
  const waitMs = performance.now() - startMs;
  let bearing = index;
  const turn = () => client.me.move({ x: Math.cos(bearing), y: Math.sin(bearing++) });
  turn();
  setInterval(turn, 20_000);
  clients.push(client);
  return waitMs;
}

answer({
  async join({ url, count }) {
    const waits = await Promise.all(Array.from({ length: count }, (_, index) => join(url, clients.length + index)));
    return { median: median(waits), longest: Math.max(...waits) };
  },
  check() {
    const lost = clients.filter((client) => client.status !== "connected" || !hasGround(client));
    if (lost.length > 0) throw new Error(`${lost.length} clients ended without a connection or without ground`);
    return sum(clients.map(({ stats }) => stats.bytesReceived)) / clients.length;
  },
});
