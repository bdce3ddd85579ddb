// The page of the browser tests. It notes what the library asks of the browser, so that a test can check that.

import { connect } from "../../src/client/index.ts";
import { createVoice, type Voice } from "../../src/voice/index.ts";

const sockets: WebSocket[] = [];
const connections: RTCPeerConnection[] = [];
const counts = { offers: 0, captures: 0 };

window.WebSocket = class extends WebSocket {
  constructor(url: string | URL) {
    super(url);
    sockets.push(this);
  }
};
window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration?: RTCConfiguration) {
    super(configuration);
    connections.push(this);
    this.addEventListener("signalingstatechange", () => this.signalingState.endsWith("offer") && counts.offers++);
  }

  /** Media stays on the loopback interface. */
  override async addIceCandidate(candidate?: RTCIceCandidateInit | null): Promise<void> {
    if (candidate?.candidate?.split(" ")[4] === "127.0.0.1") await super.addIceCandidate(candidate);
  }
} as typeof RTCPeerConnection;
const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (constraints) => {
  counts.captures++;
  return getUserMedia(constraints);
};

/** What has arrived over all connections that are open. */
async function received(): Promise<{ audio: number; energy: number; frames: number }> {
  const totals = { audio: 0, energy: 0, frames: 0 };
  for (const connection of connections.filter(({ signalingState }) => signalingState !== "closed")) {
    (await connection.getStats()).forEach((stat) => {
      if (stat.type !== "inbound-rtp") return;
      if (stat.kind === "video") totals.frames += stat.framesDecoded ?? 0;
      else [totals.audio, totals.energy] = [totals.audio + stat.packetsReceived, totals.energy + stat.totalAudioEnergy];
    });
  }
  return totals;
}

async function start() {
  const query = new URLSearchParams(location.search);
  const client = await connect(query.get("server")!, { token: query.get("token")! });
  const voice: Voice = createVoice(client, { video: { width: 160, height: 120, frameRate: 10 } });
  return { client, voice, sockets, connections, counts, received };
}

export type TestPage = Awaited<ReturnType<typeof start>>;
Object.assign(window, { started: start() });
