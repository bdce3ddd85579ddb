import { InputError, quote } from "../base/errors.ts";
import { isWorldUrl, socketUrl } from "../base/urls.ts";
import { SECTION } from "../protocol/wire/constants.ts";

/** As `socketUrl`, for an address that the user has typed. */
export function socketUrlOf(address: string): string {
  if (URL.canParse(address) && isWorldUrl(new URL(address).href)) return socketUrl(address);
  throw new InputError(`a world's URL starts with http:// or ws://, unlike ${quote(address)}`);
}

/** Whether a frame from the server says that a command has been applied. */
export function isConfirmation(frame: string | Uint8Array): boolean {
  return typeof frame !== "string" && (frame[0]! & SECTION.ack) !== 0;
}
