import { createRemoteJWKSet, errors, type JWTPayload, jwtVerify } from "jose";
import { InputError } from "../base/errors.ts";
import { checkKeys } from "../base/options.ts";
import type { Credentials, User } from "../world/setup.ts";

const SHORTEST_SECRET = 32;

export type JwtOptions = { readonly issuer?: string; readonly audience?: string } & (
  | { readonly secret: string | undefined; readonly jwks?: undefined }
  /** The URL of the provider's public keys. They sign for all its customers, so the audience is needed. */
  | { readonly jwks: string | URL; readonly audience: string; readonly secret?: undefined }
);

export interface JwtUser extends User {
  /** The `name` claim, or else the id. */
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
  const bytes = new TextEncoder().encode(secret);
  const key = jwks ? createRemoteJWKSet(new URL(jwks)) : () => bytes;
  const algorithms = jwks ? undefined : ["HS256", "HS384", "HS512"];
  const checks = { issuer, audience, algorithms, requiredClaims: ["sub", "exp"], clockTolerance: 5 };
  return async ({ token }) => {
    try {
      const { payload: claims } = await jwtVerify(token, key, checks);
      return { id: claims.sub!, name: typeof claims.name === "string" ? claims.name : claims.sub!, claims };
    } catch (error) {
      // Keys that cannot be fetched are the operator's trouble, and belong in the log.
      const unfetched = ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"];
      if (error instanceof errors.JOSEError && !unfetched.includes(error.code)) return null;
      throw error;
    }
  };
}
