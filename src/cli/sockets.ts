import { InputError, quote } from "../base/errors.ts";
import type { Platform } from "../client/socket.ts";
import { SECTION } from "../protocol/wire.ts";

export function socketUrl(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^(http|ws)s?:$/.test(url.protocol)) {
    return `${url.protocol.replace("http", "ws")}//${url.host}${url.pathname}`;
  }
  throw new InputError(`a world's URL starts with http:// or ws://, unlike ${quote(address)}`);
}

/** For a command that watches its client's socket. */
export function platformWith(open: Platform["open"]): Platform {
  return {
    open,
    now: () => performance.now(),
    random: Math.random,
    every(ms, run) {
      const timer = setInterval(run, ms);
      return () => clearInterval(timer);
    },
  };
}

/** Whether a frame from the server says that a command has been applied. */
export function isConfirmation(frame: string | Uint8Array): boolean {
  return typeof frame !== "string" && (frame[0]! & SECTION.ack) !== 0;
}
