import { expect, test, vi } from "vitest";
import { PeerConnection } from "./peer-connection.ts";

/** Gives an answerer these messages at once, and returns how many of them have reached the browser. */
async function receive(messages: object[]): Promise<{ isBroken: boolean; passed: number }> {
  const pass = vi.fn(async () => {});
  vi.stubGlobal(
    "RTCPeerConnection",
    class {
      localDescription = {};
      addIceCandidate = pass;
      setRemoteDescription = pass;
      getTransceivers = () => [];
      setLocalDescription() {}
      close() {}
    },
  );
  const connection = new PeerConnection(false, { configuration: {}, renewAtMs: Infinity }, vi.fn(), vi.fn());
  for (const message of messages) connection.receive(JSON.stringify(message));
  await new Promise(setImmediate);
  return { isBroken: connection.isBroken, passed: pass.mock.calls.length };
}

const offer = (tracks: number): object => ({ sdp: `v=0\r\n${"m=video 9\r\n".repeat(tracks)}` });
const candidates = (count: number): object[] => Array(count).fill({ candidate: { candidate: "one" } });

test("an ordinary negotiation reaches the browser", async () => {
  expect(await receive([offer(2), ...candidates(60), offer(2)])).toEqual({ isBroken: false, passed: 62 });
});

test("a peer that sends too many candidates, offers or tracks loses the connection", async () => {
  for (const messages of [candidates(2000), Array(100).fill(offer(2)), [offer(50)]]) {
    const { isBroken, passed } = await receive(messages);
    expect([isBroken, passed < messages.length / 2]).toEqual([true, true]);
  }
});
