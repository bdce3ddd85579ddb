import { connect } from "../../../dist/client/index.js";
import { Clock } from "../../../dist/protocol/wire/playback/clock.js";
import { decodeOneIn, everyTickOneIn, tickMs } from "../../walk/plaza.js";
import { skim } from "./skimmer.js";

// A client does not say which moment it has drawn, and the check needs to know.
let drawnTick = 0;
const { shownTick } = Clock.prototype;
Clock.prototype.shownTick = function (nowMs) {
  drawnTick = shownTick.call(this, nowMs);
  return drawnTick;
};

const poseOf = ({ x, y, z, heading }) => ({ x, y, z, heading });

/** The real client. It ends the process if its connection breaks. */
export async function connectReal(url, name) {
  const client = await connect(url, { name });
  // The client would resume by itself, and it swallows what a listener throws.
  client.onStatus((status, reason) => {
    console.error(`${name} is ${status}: ${reason?.message}`);
    process.exit(1);
  });
  return client;
}

export async function join({ url, index, name, everyTick }) {
  if (index % decodeOneIn !== 0) return skim({ url, name, extrapolates: !everyTick && index % everyTickOneIn !== 1 });
  const client = await connectReal(url, name);
  if (everyTick) client.onFrame(() => {});
  const others = new Set();
  client.each("*", (entity) => {
    // The server runs on this machine, so no frame is of a later tick than this.
    const since = Math.floor(Date.now() / tickMs);
    const other = { name: entity.state.name, since, pose: () => poseOf(entity) };
    if (entity !== client.me) others.add(other);
    return () => others.delete(other);
  });
  return {
    move: (direction) => client.me.move(direction),
    frames: () => client.stats.framesReceived,
    position: () => client.me.latest,
    draw() {
      client.update();
      return { tick: drawnTick, others };
    },
    view() {
      const view = {};
      for (const { state, latest } of client.entities.values()) {
        if (state.name in view) throw new Error(`${name} sees ${state.name} twice`);
        view[state.name] = poseOf(latest);
      }
      return view;
    },
  };
}
