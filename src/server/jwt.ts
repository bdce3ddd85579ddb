import { type JWTPayload, jwtVerify } from "jose";
import { InputError, quote } from "../base/errors.ts";
import { checkKeys } from "../base/options.ts";
import type { Credentials, User } from "../game/setup.ts";
import { hash } from "./host.ts";
import { isBadToken, remoteKeys } from "./jwks.ts";

const SHORTEST_SECRET = 32;

export type JwtOptions = { readonly issuer?: string; readonly audience?: string } & (
  | { readonly secret: string | undefined; readonly jwks?: undefined }
  /** The URL of the provider's public keys. They sign for all its customers, so the audience is needed. */
  | { readonly jwks: string | URL; readonly audience: string; readonly secret?: undefined }
);

export interface JwtUser extends User {
  /** What other players see: the `name` claim, or else a name like "Player 3f2a". */
  readonly name: string;
  readonly claims: JWTPayload;
}

/** An `auth` hook that takes a signed token with a subject and an expiry. The subject is the user's id. */
export function jwtAuth(options: JwtOptions): (credentials: Credentials) => Promise<JwtUser | null> {
  checkKeys(options, ["secret", "jwks", "issuer", "audience"], "the options of jwtAuth");
  const { secret, jwks, issuer, audience } = options;
  if (jwks ? secret !== undefined || !audience : !(typeof secret === "string" && secret.length >= SHORTEST_SECRET)) {
    throw new InputError(
      `jwtAuth needs either a secret of ${SHORTEST_SECRET} characters or more, or jwks and an audience`,
    );
  }
  for (const option of ["issuer", "audience"] as const) {
    const values: unknown[] = [options[option]].flat();
    if (
      !(option in options) ||
      (values.length > 0 && values.every((value) => typeof value === "string" && value.trim()))
    )
      continue;
    throw new InputError(
      `jwtAuth needs text as its ${option}, not ${quote(options[option])}. Is a variable unset? To accept any ${option}, leave the option out`,
    );
  }
  const bytes = new TextEncoder().encode(secret);
  const key = jwks ? remoteKeys(new URL(jwks)) : () => bytes;
  const algorithms = jwks ? undefined : ["HS256", "HS384", "HS512"];
  const checks = { issuer, audience, algorithms, requiredClaims: ["sub", "exp"], clockTolerance: 5 };
  return async ({ token }) => {
    try {
      const { payload: claims } = await jwtVerify(token, key, checks);
      return { id: claims.sub!, name: nameOf(claims), claims };
    } catch (error) {
      // Keys that cannot be fetched are the operator's trouble, and belong in the log.
      if (isBadToken(error)) return null;
      throw error;
    }
  };
}

/** Some providers put the e-mail address in `name` when the user has given no name. */
function nameOf({ name, sub }: JWTPayload): string {
  const isShown = typeof name === "string" && name.trim() !== "" && !/[^\s@]@[^\s@]+\.[^\s@]/.test(name);
  return isShown ? name : `Player ${hash(String(sub)).slice(-4)}`;
}
