import { WebSocket } from "ws";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { DialListener, Dialled } from "../../ports/host.ts";

export function dial(url: string, listener: DialListener): Dialled {
  const socket = new WebSocket(url, { perMessageDeflate: false, maxPayload: LIMITS.linkedFrameBytes, autoPong: false });
  // A gateway pings a connection that says nothing, so a live one is never silent for this long.
  const silence = setTimeout(() => fail("it does not answer"), TIMES.silentClientMs).unref();
  let failure = "";
  const fail = (reason: string): void => {
    failure ||= reason;
    socket.terminate();
  };
  const reads = (): boolean => socket.readyState === WebSocket.OPEN && socket.bufferedAmount < LIMITS.socketBufferBytes;
  socket.on("open", listener.open);
  socket.on("error", ({ message }) => fail(message));
  socket.on("ping", (data) => {
    silence.refresh();
    if (reads()) socket.pong(data);
  });
  socket.on("message", (data: Buffer, binary) => {
    silence.refresh();
    listener.message(binary ? data : data.toString());
  });
  socket.on("close", (_, reason) => {
    clearTimeout(silence);
    listener.closed(failure || reason.toString() || "it closed the connection");
  });
  return { send: (text) => (reads() ? socket.send(text) : fail("it does not read")), close: () => fail("") };
}
