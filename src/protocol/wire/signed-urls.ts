// An <img> or an <audio> can send no header, so its URL carries a signature. A signature opens one resource, for as long
// as one session lasts. It is keyed by the hash of the session's resume key, which every process can read in the store.

/** The response header of `/scene` that has the signature for the space's pictures and grid. */
export const SIGNATURE_HEADER = "Marchland-Signature";

export interface Signer {
  /** The player's entity. */
  readonly id: string;
  readonly resumeHash: string;
}

/** `hash` must not allow length extension. The host's is truncated, so it does not. */
export function signatureOf(hash: (text: string) => string, { id, resumeHash }: Signer, resource: string): string {
  return `${id}/${hash(`${resumeHash} ${resource}`)}`;
}

export function withSignature(url: string, signature: string): string {
  return `${url}${url.includes("?") ? "&" : "?"}signature=${encodeURIComponent(signature)}`;
}

/** Whether it is the URL that the server has given to a map's sound file. */
export function isServedSound(url: string): boolean {
  return /^sounds\/\d+\/[^/?#]+$/.test(url);
}
