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

export function tidyName(name: string, length: number): string {
  const spaced = name.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return spaced.slice(0, length).replace(/\p{Cs}/gu, "");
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
