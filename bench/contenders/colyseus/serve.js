import { Server } from "@colyseus/core";
import { Encoder } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

// Every client's patch of one tick is written into this buffer, end to end, and an overflow encodes again.
Encoder.BUFFER_SIZE = 4 * 1024 * 1024;

/** Serves one kind of room on loopback, and prints the URL for the runner. */
export async function serve(name, room) {
  const transport = new WebSocketTransport({ pingInterval: 0 });
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define(name, room);
  await server.listen(0, "127.0.0.1");
  console.log(`colyseus: http://127.0.0.1:${transport.server.address().port}`);
}
