import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";

/** What the directory says of a player. */
export interface Profile {
  readonly name: string;
  /** The URL of a glTF model. */
  readonly avatar: string | null;
}

export interface Listing<Type extends string = string> extends Profile {
  readonly id: Id<Type>;
  /** For an instance, the name of its template. Null for a player of another world, who is seen through a portal. */
  readonly space: string | null;
}

/** Who is online, as far as this worker has heard. */
export interface Directory<Type extends string = string> {
  get(id: string | null): Listing<Type> | undefined;
  /** In any letter case. Of several with one name, the one with the lowest id. */
  named(name: string): Listing<Type> | undefined;
  online(): Listing<Type>[];
}

/** Makes a profile of anything, since it may come from a client or another world. */
export function tidyProfile({ name, avatar }: { readonly name?: unknown; readonly avatar?: unknown }): Profile {
  const isUrl = typeof avatar === "string" && avatar.length <= LIMITS.urlLength && URL.canParse(avatar);
  return {
    name: tidyName(typeof name === "string" ? name : "", LIMITS.profileNameLength),
    avatar: isUrl && /^https?:\/\//.test(avatar) ? avatar : null,
  };
}

const JOINING_SCRIPTS = "Arab Syrc Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh"
  .split(" ")
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("");
/** The places where a character that has no shape of its own is part of an emoji, or of a word's spelling. */
const MEANINGFUL = [
  String.raw`\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}`,
  String.raw`(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\d#*])\uFE0F(?=\u20E3)`,
  String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=[${JOINING_SCRIPTS}])[\u200C\u200D](?=[${JOINING_SCRIPTS}])`,
].join("|");
const INVISIBLE = new RegExp(String.raw`(${MEANINGFUL})|[\p{Cf}\p{Default_Ignorable_Code_Point}\p{Cs}\u2800]`, "gu");

/** One line of at most this length, with nothing that is invisible or that turns the direction of the text round. */
export function tidyName(name: string, length: number): string {
  const tidy = (text: string): string =>
    text
      .replace(INVISIBLE, "$1")
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim();
  // The cut may leave half of a character, or a joiner with nothing to join.
  return tidy(tidy(name).slice(0, length));
}

export function checkAvatarHosts(hosts: readonly string[]): void {
  // They go into the viewer's content security policy.
  const bad = Array.isArray(hosts) ? hosts.find((host) => !/^[a-z0-9.-]+(:\d+)?$/.test(host)) : hosts;
  if (bad === undefined) return;
  throw new InputError(`avatarHosts must be a list of hosts like "cdn.example.com", in lower case, not ${quote(bad)}`);
}

export function allowedAvatar(avatar: string | null, hosts: readonly string[] = []): string | null {
  return avatar !== null && hosts.includes(new URL(avatar).host) ? avatar : null;
}
