import { once } from "node:events";
import { WebSocket } from "ws";
import { Reader } from "../../../dist/base/bytes.js";
import { Commands } from "../../../dist/client/commands.js";
import { PART, PROTOCOL_VERSION, SECTION } from "../../../dist/protocol/wire/constants.js";
import { Clock } from "../../../dist/protocol/wire/playback/clock.js";
import { fieldFrom } from "../../../dist/schema/t.js";

const AXES = ["x", "y", "z"];

/**
 * A client that sends what the real one does, and reads each frame only as far as its own pose. The server cannot tell
 * the difference, and the load generator no longer competes with it for the cache.
 */
export async function skim({ url, name, extrapolates, onControl }) {
  const socket = new WebSocket(url);
  socket.on("close", (code) => {
    throw new Error(`${name} was disconnected with code ${code}`);
  });
  await once(socket, "open");
  socket.send(JSON.stringify({ protocol: PROTOCOL_VERSION, name }));

  const commands = new Commands();
  const pose = { x: 0, y: 0, z: 0, heading: 0 };
  let [input, clock, listener, tick] = [null, null, null, 0];
  const actions = new Map();
  let id;
  const flush = () => {
    const frame = commands.nextFrame(clock.commandTick(performance.now()), performance.now());
    if (frame) socket.send(frame);
  };
  const read = (from) => {
    const sections = from.u8();
    tick = from.uint() + (sections & SECTION.reset ? 0 : tick);
    clock.heard(tick, performance.now());
    if (sections & SECTION.reset) for (const part of ["string", "string", "f64", "f64", "u8"]) from[part]();
    if (sections & SECTION.ack) {
      const [last, earlyMs] = [commands.confirm(from.uint()), from.int()];
      if (last) clock.arrived(last.sentMs, last.tick * clock.tickMs - earlyMs);
      commands.settle();
    }
    const parts = sections & SECTION.pose ? from.u8() : 0;
    for (const axis of AXES) if (parts & PART[axis]) pose[axis] = from.f64();
    if (parts & PART.heading) pose.heading = from.f32();
  };
  await new Promise((joined) => {
    socket.on("message", (data, binary) => {
      if (binary) {
        read(new Reader(data));
        listener?.(tick);
        joined();
        return;
      }
      const message = JSON.parse(data);
      const { schema, type } = message;
      if (!schema) return onControl?.(message);
      id = message.id;
      input = fieldFrom(schema.types[type].input).codec;
      for (const [index, [action, payload]] of schema.types[type].actions.entries()) {
        actions.set(action, { index, codec: fieldFrom(payload).codec });
      }
      clock = new Clock(schema.tickRate);
      socket.send(JSON.stringify({ walls: true }));
      if (extrapolates) socket.send(JSON.stringify({ extrapolates }));
    });
  });
  return {
    extrapolates,
    id,
    ask: (question) => socket.send(JSON.stringify(question)),
    move(direction) {
      commands.move(input, direction);
      flush();
    },
    /** The action goes out with the next `move`. */
    act(action, payload) {
      const { index, codec } = actions.get(action);
      commands.act(index, codec, payload);
    },
    onFrame(given) {
      listener = given;
    },
    position: () => pose,
  };
}
