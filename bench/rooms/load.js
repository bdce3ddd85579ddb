// Real clients that walk straight on from room to room, and turn where the way is shut.

import { connect } from "../../dist/client/index.js";
import { answer } from "../harness/questions.js";
import { sum } from "../harness/statistics.js";

const ways = [
  { exit: "n", x: 0, y: 1 },
  { exit: "e", x: 1, y: 0 },
  { exit: "s", x: 0, y: -1 },
  { exit: "w", x: -1, y: 0 },
];
const joiningAtOnce = 20;
const walkers = [];

async function join(url, index) {
  const client = await connect(url, { name: String(index), reconnectSeconds: 0 });
  const walker = { client, entered: 0 };
  let facing = index % ways.length;
  client.onRoom((room) => {
    walker.entered++;
    const turns = [0, 1, 3, 2].map((turn) => (facing + turn) % ways.length);
    facing = turns.find((way) => room.exits.includes(ways[way].exit)) ?? facing;
    // It makes for the middle of the next room, to keep clear of corners.
    const [x, y] = ["x", "y"].map((axis) => (room[axis] + ways[facing][axis] + 0.5) * room.size - client.me[axis]);
    client.me.move({ x, y });
  });
  walkers.push(walker);
}

answer({
  async join({ url, count }) {
    const queue = Array(count).keys();
    const joinRest = async () => {
      for (const index of queue) await join(url, index);
    };
    await Promise.all(Array.from({ length: joiningAtOnce }, joinRest));
    return null;
  },
  /** The rooms entered since the last time of asking. */
  count() {
    const entered = walkers.map((walker) => walker.entered);
    for (const walker of walkers) walker.entered = 0;
    return { entered: sum(entered), stuck: entered.filter((rooms) => rooms === 0).length };
  },
  leave() {
    const lost = walkers.filter(({ client }) => client.status !== "connected" || !client.room);
    if (lost.length > 0) throw new Error(`${lost.length} clients ended without a connection or without a room`);
    for (const { client } of walkers) client.close();
    return null;
  },
});
