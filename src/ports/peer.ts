/** One end of a datagram channel. Datagrams may be lost or reordered, but each arrives whole and from the other end. */
export interface Peer {
  /** Does nothing unless the channel is open and has room. The bytes are valid only during the call. */
  send(bytes: Uint8Array): void;
  /** No event is raised after this call. */
  close(): void;
}

/** None of these is called before the peer has been returned. */
export interface PeerEvents {
  /** This end's offer or answer, for the other end. Called once at most. */
  described(description: string): void;
  message(bytes: Uint8Array): void;
  closed(): void;
}

/** The end that makes the offer. */
export interface Caller extends Peer {
  accept(answer: string): void;
}
