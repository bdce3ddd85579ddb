import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import type { Duplex } from "node:stream";
import { onTestFinished } from "vitest";
import { seededRandom } from "../../src/base/random.ts";

const LOOPBACK = "127.0.0.1";

/** It lasts as long as the running test. */
export async function udpSocket(port = 0): Promise<Socket> {
  const socket = createSocket("udp4");
  onTestFinished(() => void socket.close());
  await once(socket.bind(port, LOOPBACK), "listening");
  return socket;
}

export interface Relay {
  readonly address: string;
  /** The port that it forwards to. */
  target: number;
  /** The share of datagrams that it drops, in both directions. */
  loss: number;
  dropped: number;
  /** The size of the largest that it has forwarded. */
  largest: number;
}

/** A forwarder of one UDP port. */
export async function startRelay(loss: number): Promise<Relay> {
  const front = await udpSocket();
  const backs = new Map<number, Socket>();
  const random = seededRandom(1);
  const relay = { address: `${LOOPBACK}:${front.address().port}`, target: 0, loss, dropped: 0, largest: 0 };
  const pass = (from: Socket, bytes: Buffer, port: number): void => {
    relay.largest = Math.max(relay.largest, bytes.length);
    if (random() < relay.loss) relay.dropped++;
    else from.send(bytes, port, LOOPBACK);
  };
  front.on("message", (bytes, { port }) => {
    if (!backs.has(port)) {
      const back = createSocket("udp4").bind(0, LOOPBACK);
      back.on("message", (answer) => pass(front, answer, port));
      backs.set(port, back);
    }
    pass(backs.get(port)!, bytes, relay.target);
  });
  onTestFinished(() => {
    front.removeAllListeners("message");
    for (const back of backs.values()) back.close();
  });
  return relay;
}

export interface ReverseProxy {
  readonly url: string;
  /** Stops every WebSocket's bytes in both directions, and gives the function that lets them go on. */
  hold(): () => void;
}

/** Serves a world under a prefix that it takes off each path, as `proxy_pass` does in nginx. */
export async function startProxy(worldUrl: string, prefix: string): Promise<ReverseProxy> {
  const port = Number(new URL(worldUrl).port);
  const streams: Duplex[] = [];
  const inner = (path = ""): string | null => (path.startsWith(`${prefix}/`) ? path.slice(prefix.length) : null);
  const server = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const path = inner(incoming.url);
    if (path === null) return void response.writeHead(404).end();
    const outgoing = request({ host: LOOPBACK, port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  });
  server.on("upgrade", ({ url, headers }, near) => {
    const path = inner(url);
    if (path === null) return void near.destroy();
    const far = connect({ host: LOOPBACK, port, noDelay: true });
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    far.write([`GET ${path} HTTP/1.1`, ...lines, "", ""].join("\r\n"));
    const forward = (from: Duplex, to: Duplex): void => {
      streams.push(from);
      from.on("data", (bytes) => to.write(bytes)).on("error", () => to.destroy());
      from.on("end", () => to.end());
    };
    forward(near, far);
    forward(far, near);
  });
  await once(server.listen(0, LOOPBACK), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    for (const stream of streams) stream.destroy();
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${prefix}/`,
    hold(): () => void {
      for (const stream of streams) stream.pause();
      return () => {
        for (const stream of streams) stream.resume();
      };
    },
  };
}
