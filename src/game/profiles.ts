import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";

/** A player's public name and avatar. */
export interface Profile {
  readonly name: string;
  /** The URL of a glTF model. */
  readonly avatar: string | null;
}

/** A player's entry in the directory. */
export interface Listing<Type extends string = string> extends Profile {
  readonly id: Id<Type>;
  readonly type: Type;
  /**
   * The name of the player's space or, for an instance, of its template. Null for a player of another world who is seen
   * through a portal.
   */
  readonly space: string | null;
}

/** A listing of one of these types, so that a check of its `type` narrows its `id`. */
type ListingOf<Type extends string> = Type extends unknown ? Listing<Type> : never;

/** The players who are online. It may lag slightly behind logins and logouts in other processes. */
export interface Directory<Type extends string = string> {
  get(id: string | null): ListingOf<Type> | undefined;
  /** Finds a player by name, ignoring case. If several have the name, it returns the player with the lowest id. */
  named(name: string): ListingOf<Type> | undefined;
  online(): ListingOf<Type>[];
}

/** Makes a valid profile from untrusted input, such as a client's or another world's. */
export function sanitizeProfile({ name, avatar }: { readonly name?: unknown; readonly avatar?: unknown }): Profile {
  const isUrl = typeof avatar === "string" && avatar.length <= LIMITS.urlLength && URL.canParse(avatar);
  return {
    name: sanitizeName(typeof name === "string" ? name : "", LIMITS.profileNameLength),
    avatar: isUrl && /^https?:\/\//.test(avatar) ? avatar : null,
  };
}

const JOINING_SCRIPTS = "Arab Syrc Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh"
  .split(" ")
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("");
/** Matches the invisible characters that must be kept, because they are part of an emoji or of a word's spelling. */
const MEANINGFUL = [
  String.raw`\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}`,
  String.raw`(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\d#*])\uFE0F(?=\u20E3)`,
  String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=[${JOINING_SCRIPTS}])[\u200C\u200D](?=[${JOINING_SCRIPTS}])`,
].join("|");
const INVISIBLE = new RegExp(String.raw`(${MEANINGFUL})|[\p{Cf}\p{Default_Ignorable_Code_Point}\p{Cs}\u2800]`, "gu");

/** Returns the name as one line of at most `length` characters, without invisible or text-direction characters. */
export function sanitizeName(name: string, length: number): string {
  const tidy = (text: string): string =>
    text
      .replace(INVISIBLE, "$1")
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim();
  // Clean it again, since truncating may leave half a surrogate pair, or a joiner with nothing to join.
  return tidy(tidy(name).slice(0, length));
}

export function checkAvatarHosts(hosts: readonly string[]): void {
  // The hosts are copied into the viewer's content security policy, so they must be plain host names.
  const bad = Array.isArray(hosts) ? hosts.find((host) => !/^[a-z0-9.-]+(:\d+)?$/.test(host)) : hosts;
  if (bad === undefined) return;
  throw new InputError(`avatarHosts must be a list of hosts like "cdn.example.com", in lower case, not ${quote(bad)}`);
}

export function allowedAvatar(avatar: string | null, hosts: readonly string[] = []): string | null {
  return avatar !== null && hosts.includes(new URL(avatar).host) ? avatar : null;
}
