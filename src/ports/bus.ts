/** The address at which every member listens, the sender included. */
export const EVERYONE = "all";

/**
 * Carries packets between the gateways and workers of one world. A packet may be lost, delayed, repeated or
 * overtaken. It is plain data as in a row, plus Uint8Arrays, and nobody changes it once it is sent.
 */
export interface Bus {
  /** Never throws, and never calls a listener before it returns. An address is lower-case letters and digits. */
  send(to: string, packet: unknown): void;
  /** Receives the packets sent to this address or to `EVERYONE`, until the returned function is called. */
  listen(address: string, receive: (packet: unknown) => void): () => void;
  /** How many packets were dropped because a queue was full, the link was down or they could not be read. */
  readonly dropped: number;
  /** Sends what is queued, if it can, and lets the process end. */
  close(): Promise<void>;
}
