import type { DataChannel, PeerConnection } from "node-datachannel";
import type { Caller, PeerEvents } from "../../ports/peer.ts";
import { CHANNEL } from "../../protocol/wire/datagrams.ts";

/** Without the optional `node-datachannel`, the channel closes at once. */
export function callPeer(url: string, events: PeerEvents): Caller {
  let connection: PeerConnection | undefined;
  let channel: DataChannel | undefined;
  let live = true;
  const fail = (): unknown => live && events.closed();
  const attempt = (work: () => unknown): void => {
    try {
      work();
    } catch {
      queueMicrotask(fail);
    }
  };
  // A world on this machine is no reason to open a port to others.
  const local = ["127.0.0.1", "localhost"].includes(new URL(url).hostname);
  import("node-datachannel")
    .then(({ PeerConnection }) => {
      if (!live) return;
      connection = new PeerConnection("", { iceServers: [], ...(local && { bindAddress: "127.0.0.1" }) });
      connection.onLocalDescription((offer) => live && events.described(offer));
      connection.onStateChange((state) => (state === "failed" || state === "closed") && fail());
      channel = connection.createDataChannel("", { ...CHANNEL, unordered: true });
      // Without this listener, a closed channel keeps the process alive.
      channel.onClosed(fail);
      channel.onMessage((data) => live && typeof data !== "string" && events.message(new Uint8Array(data)));
    })
    .catch(fail);
  return {
    accept: (answer) => attempt(() => connection?.setRemoteDescription(answer, "answer")),
    send: (bytes) =>
      attempt(() => channel?.isOpen() && channel.bufferedAmount() === 0 && channel.sendMessageBinary(bytes)),
    close(): void {
      live = false;
      connection?.close();
    },
  };
}
