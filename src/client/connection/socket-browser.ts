import { adapt, type ClientSocket, type SocketEvents } from "./socket.ts";

export { callPeer } from "../udp/peer-browser.ts";

export function openSocket(url: string, events: SocketEvents): ClientSocket {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  return adapt(socket, events);
}
