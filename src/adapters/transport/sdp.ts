export interface Endpoint {
  /** An IP address. */
  readonly address: string;
  readonly port: number;
}

/** The only lines that are taken from an offer. None of them can name an address. */
const ATTRIBUTES = [
  /^a=mid:[\w-]{1,32}$/,
  /^a=ice-ufrag:[A-Za-z0-9+/]{4,256}$/,
  /^a=ice-pwd:[A-Za-z0-9+/]{22,256}$/,
  /^a=fingerprint:sha-256 [0-9A-Fa-f]{2}(:[0-9A-Fa-f]{2}){31}$/,
  /^a=sctp-port:5000$/,
];
const PREAMBLE = ["v=0", "o=- 0 0 IN IP4 0.0.0.0", "s=-", "t=0 0"];
const MEDIA = ["m=application 9 UDP/DTLS/SCTP webrtc-datachannel", "c=IN IP4 0.0.0.0", "a=setup:actpass"];
const HIGHEST_PRIORITY = 2_130_706_431;

/**
 * Writes a client's offer again, or returns null if it is none. So native code never parses a stranger's text, and has no
 * candidate to send packets to: it learns the client's address from those that arrive.
 */
export function cleanOffer(offer: string): string | null {
  const lines = offer.split(/\r?\n/);
  const kept = ATTRIBUTES.map((pattern) => lines.find((line) => pattern.test(line)));
  return kept.includes(undefined) ? null : [...PREAMBLE, ...MEDIA, ...kept, ""].join("\r\n");
}

/** The answer with these candidates, best first, and no others. */
export function withCandidates(answer: string, endpoints: readonly Endpoint[]): string {
  const lines = answer.split("\r\n").filter((line) => line && !/^a=(candidate|end-of-candidates)/.test(line));
  const candidates = endpoints.map(
    ({ address, port }, index) =>
      `a=candidate:${index + 1} 1 UDP ${HIGHEST_PRIORITY - 256 * index} ${address} ${port} typ host`,
  );
  return [...lines, ...candidates, "a=end-of-candidates", ""].join("\r\n");
}

/** The address that a STUN server saw, if the candidate is such a one. */
export function reflexiveIn(candidate: string): Endpoint | null {
  const [, address, port] = / (\S+) (\d+) typ srflx/.exec(candidate) ?? [];
  return address ? { address, port: Number(port) } : null;
}
