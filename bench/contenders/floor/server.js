import { randomBytes } from "node:crypto";
import { WebSocketServer } from "ws";
import { readInput } from "../../walk/raw-input.js";
import { everyTick } from "../../walk/ticker.js";

const frame = randomBytes(400);
const server = new WebSocketServer({ host: "127.0.0.1", port: 0, perMessageDeflate: false });

server.on("listening", () => console.log(`floor: http://127.0.0.1:${server.address().port}`));
server.on("connection", (socket) => {
  const player = { inputX: 0, inputY: 0 };
  socket.on("message", (bytes) => readInput(bytes, player));
});

everyTick(() => {
  for (const socket of server.clients) socket.send(frame);
});
