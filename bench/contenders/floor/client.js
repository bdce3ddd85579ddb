import { once } from "node:events";
import { WebSocket } from "ws";
import { inputSender } from "../../walk/raw-input.js";

export async function join({ url, index, name }) {
  const socket = new WebSocket(url);
  await once(socket, "open");
  socket.on("close", (code) => {
    throw new Error(`${name} was disconnected with code ${code}`);
  });
  return {
    move: inputSender(index, (bytes) => socket.send(bytes)),
    onFrame: (listener) => socket.on("message", listener),
  };
}
