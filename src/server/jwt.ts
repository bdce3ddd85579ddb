import { type JWTPayload, jwtVerify } from "jose";
import { z } from "zod";
import { quote } from "../base/errors.ts";
import type { Credentials, User } from "../game/setup.ts";
import { checkOptions } from "./check-options.ts";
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

const NEEDS_KEY = `jwtAuth needs either a secret of ${SHORTEST_SECRET} characters or more, or jwks and an audience`;

const filledText = z.string().regex(/\S/);
const expectedClaim = z.union([filledText, z.array(filledText).min(1)]);

const jwtOptions = z
  .strictObject({
    secret: z.string(NEEDS_KEY).min(SHORTEST_SECRET, NEEDS_KEY).optional(),
    jwks: z
      .custom((url) => URL.canParse(String(url)))
      .optional()
      .describe("jwtAuth needs a URL as its jwks"),
    issuer: z.unknown().optional(),
    audience: z.unknown().optional(),
  })
  .refine(({ secret, jwks, audience }) => (jwks ? secret === undefined && audience : secret), NEEDS_KEY)
  .superRefine((options, context) => {
    // An option that is present but undefined most likely comes from an unset variable, and would turn its check off.
    for (const claim of ["issuer", "audience"] as const) {
      if (!(claim in options) || expectedClaim.safeParse(options[claim]).success) continue;
      context.addIssue(
        `jwtAuth needs text as its ${claim}, not ${quote(options[claim])}. Is a variable unset? To accept any ${claim}, leave the option out`,
      );
    }
  });

/** An `auth` hook that takes a signed token with a subject and an expiry. The subject is the user's id. */
export function jwtAuth(options: JwtOptions): (credentials: Credentials) => Promise<JwtUser | null> {
  checkOptions(jwtOptions, options, "the options of jwtAuth");
  const { secret, jwks, issuer, audience } = options;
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
