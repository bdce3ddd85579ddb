import { messageOf, quote } from "../../base/errors.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { isScalar } from "../../game/characters.ts";
import { sanitizeName, sanitizeProfile } from "../../game/profiles.ts";
import type { Guest, User } from "../../game/setup.ts";
import type { MemberContext } from "../../member/member.ts";
import { encode } from "../../ports/encoding.ts";
import type { Host } from "../../ports/host.ts";
import { type CloseName, type Hello, PROTOCOL_VERSION } from "../../protocol/wire/constants.ts";

/** Why a connection is closed. The reason goes to the client. */
export interface Rejection {
  readonly code: CloseName;
  readonly reason: string;
}

export interface Identity {
  readonly user: User;
  /** The user, as it travels to a `login` handler. */
  readonly encoded: Uint8Array;
  /** The key to a guest's character. */
  readonly guest?: string;
}

export const REPLACED = "you have logged in elsewhere";
const NAME_LENGTH = 24;

export function readHello(data: string | Uint8Array): Hello | Rejection {
  const bad: Rejection = { code: "bad_frame", reason: "the first frame must be a hello, in JSON" };
  let hello: Hello;
  try {
    hello = typeof data === "string" ? JSON.parse(data) : null;
  } catch {
    return bad;
  }
  if (typeof hello?.protocol !== "number") return bad;
  const { protocol, token, name, avatar, guest, resume, entrance, portalKey } = hello;
  if (protocol !== PROTOCOL_VERSION) {
    const advice =
      protocol < PROTOCOL_VERSION ? "reload the page or upgrade the client" : "the server needs an upgrade";
    const reason = `the server speaks protocol version ${PROTOCOL_VERSION} and this client speaks ${protocol}: ${advice}`;
    return { code: "wrong_protocol", reason };
  }
  const texts = { token, name, avatar, guest, resume, entrance, portalKey };
  const sound = Object.values(texts).every((value) => value === undefined || typeof value === "string");
  const { cursors = [] } = hello;
  if (!Array.isArray(cursors) || cursors.length > LIMITS.eventCursors || !cursors.every(isCursor)) return bad;
  if (!sound || !(hello.character === undefined || isCharacterRequest(hello.character))) return bad;
  const character = hello.character && { ...hello.character, name: sanitizeName(hello.character.name, Infinity) };
  if (character && character.name.length > LIMITS.characterNameLength) {
    return { code: "refused", reason: `a character's name can have at most ${LIMITS.characterNameLength} characters` };
  }
  const flags = { stay: hello.stay === true, listCharacters: hello.listCharacters === true };
  return { protocol, ...texts, cursors, character, ...flags };
}

function isCharacterRequest(request: Hello["character"] | null): boolean {
  const { name, options = {} } = request ?? {};
  const isObject = typeof options === "object" && options !== null && !Array.isArray(options);
  return typeof name === "string" && isObject && Object.values(options).every(isScalar);
}

function isCursor(cursor: unknown): boolean {
  return Array.isArray(cursor) && cursor.length === 2 && cursor.every(Number.isSafeInteger);
}

/** Says who a client is: by the world's `auth` hook, or else as a guest. */
export function identify(
  { host, rules, monitor }: MemberContext,
  hello: Hello,
  done: (who: Identity | Rejection) => void,
): void {
  const { auth } = rules.world.setup;
  if (!auth) {
    const guest = /^[0-9a-z]{32}$/.test(hello.guest ?? "") ? hello.guest! : host.secret();
    // Game code may show the id to anyone, so it must not give the key away.
    const id = `guest:${host.hash(guest)}`;
    const chosen = sanitizeName(hello.name ?? "", NAME_LENGTH);
    const name = chosen || `Guest ${id.slice(-4)}`;
    const user: Guest = { id, name, hasChosenName: chosen !== "", avatar: sanitizeProfile(hello).avatar };
    done(pack(host, user, guest));
    return;
  }
  const token = hello.token ?? "";
  // The subject of a hang is logged, which a token must not be.
  const ask = (): unknown => monitor.run(null, "auth", `token:${host.hash(token)}`, () => auth({ token }, host.admin));
  host.run(ask, TIMES.hookMs, (outcome) => {
    const user = outcome.ok ? (outcome.value as User | null | undefined) : null;
    if (!outcome.ok) done(hookFailed(host, "auth", withoutToken(outcome.error, hello.token)));
    else if (!user) done({ code: "refused", reason: "the login was refused" });
    else if (isUserId(user.id)) done(pack(host, withTidyName(user)));
    else {
      const problem = `it must give a user whose id is text of 1 to ${LIMITS.userIdLength} characters`;
      done(hookFailed(host, "auth", `${problem}, not ${withoutToken(quote(user.id), hello.token)}`));
    }
  });
}

function withTidyName(user: User): User {
  const name = typeof user.name === "string" ? sanitizeName(user.name, Infinity) : user.name;
  return name === user.name ? user : { ...user, name };
}

function pack(host: Host, user: User, guest?: string): Identity | Rejection {
  try {
    const encoded = new Uint8Array(encode(user));
    if (encoded.length <= LIMITS.userBytes) return { user, encoded, guest };
    return hookFailed(host, "auth", `it must give a user of at most ${LIMITS.userBytes} bytes, not ${encoded.length}`);
  } catch (error) {
    return hookFailed(host, "auth", `it must give plain data: ${messageOf(error)}`);
  }
}

/** What went wrong is for the log. The client is told only that something did. */
export function hookFailed(host: Host, hook: string, error: string): Rejection {
  host.log("error", `${hook} failed: ${error}`);
  return { code: "login_failed", reason: "the login failed" };
}

function withoutToken(text: string, token: string | undefined): string {
  return token && token.length >= 8 ? text.replaceAll(token, "[token]") : text;
}

function isUserId(id: unknown): boolean {
  return typeof id === "string" && id.length <= LIMITS.userIdLength && /^[^\p{Cc}\p{Cs}]+$/u.test(id);
}

/** A WebSocket's close has room for little. */
export function closeReason(text: string): string {
  const tidy = sanitizeName(text, 120);
  return tidy.slice(0, new TextEncoder().encodeInto(tidy, new Uint8Array(120)).read);
}
