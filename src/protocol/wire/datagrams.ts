import { hashText } from "../../base/random.ts";

/** Both ends make the data channel for themselves, with these settings. */
export const CHANNEL = { negotiated: true, id: 0, maxRetransmits: 0 } as const;

/** What a datagram calls an entity by, since a client that is behind does not know the order of its list. */
export function poseKey(id: string, portal: string | null): number {
  return hashText(portal === null ? id : `${id} ${portal}`);
}
