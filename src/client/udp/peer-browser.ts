import type { Caller, PeerEvents } from "../../ports/peer.ts";
import { CHANNEL } from "../../protocol/wire/datagrams.ts";

/** It needs no STUN server, since the gateway learns its address from the packets that it sends. */
export function callPeer(_url: string, events: PeerEvents): Caller | null {
  let connection: RTCPeerConnection;
  try {
    connection = new RTCPeerConnection();
  } catch {
    return null;
  }
  const channel = connection.createDataChannel("", { ...CHANNEL, ordered: false });
  let live = true;
  const fail = (): unknown => live && events.closed();
  channel.binaryType = "arraybuffer";
  channel.onmessage = ({ data }) => live && events.message(new Uint8Array(data));
  channel.onclose = fail;
  connection.onconnectionstatechange = () => connection.connectionState === "failed" && fail();
  connection
    .setLocalDescription()
    .then(() => live && events.described(connection.localDescription!.sdp))
    .catch(fail);
  return {
    accept: (sdp) => void connection.setRemoteDescription({ type: "answer", sdp }).catch(fail),
    send(bytes): void {
      if (channel.readyState === "open" && channel.bufferedAmount === 0) channel.send(bytes.slice());
    },
    close(): void {
      live = false;
      connection.close();
    },
  };
}
