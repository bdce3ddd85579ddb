// Once a server has an "upgrade" listener, Node gives it every request with an Upgrade header, and stops parsing that
// connection. But a server may ignore the header, and `curl --http2` and Java's HttpClient count on that.

import { type IncomingMessage, type Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";

/** Has the server parse the request again as an ordinary one, with its body. The connection closes after the answer. */
export function declineUpgrade(server: Server, request: IncomingMessage, stream: Duplex, head: Buffer): void {
  if (isAnswering(request, stream as Socket)) {
    stream.destroy();
    return;
  }
  const { method, url, httpVersion, rawHeaders } = request;
  const headers = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && !/^((proxy-)?connection|upgrade)$/i.test(name) ? `${name}: ${rawHeaders[at + 1]}` : [],
  );
  const lines = [`${method} ${url} HTTP/${httpVersion}`, ...headers, "Connection: close", "", ""];
  stream.unshift(Buffer.concat([Buffer.from(lines.join("\r\n"), "latin1"), head]));
  server.emit("setSecureContext" in server ? "secureConnection" : "connection", stream);
}

/** Whether the answer to an earlier, pipelined request still has the socket. A second parser would throw at that. */
function isAnswering(request: IncomingMessage, socket: Socket): boolean {
  const probe = new ServerResponse(request);
  try {
    probe.assignSocket(socket);
    probe.detachSocket(socket);
    return false;
  } catch {
    return true;
  }
}

const declined = new WeakSet<IncomingMessage>();

/** An "upgrade" listener that declines what the app has no listener for. Each world on a server adds it once. */
export function declineUnheard(this: Server, request: IncomingMessage, stream: Duplex, head: Buffer): void {
  if (declined.has(request) || this.listeners("upgrade").some((listener) => listener !== declineUnheard)) return;
  declined.add(request);
  declineUpgrade(this, request, stream, head);
}
