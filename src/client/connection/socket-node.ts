import { WebSocket } from "ws";
import { adapt, type ClientSocket, type SocketEvents } from "./socket.ts";

export { callPeer } from "../udp/peer-node.ts";

export function openSocket(url: string, events: SocketEvents): ClientSocket {
  return adapt(new WebSocket(url, { perMessageDeflate: false }), events);
}
