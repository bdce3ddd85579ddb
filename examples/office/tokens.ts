// Stands in for a login provider. With a real one, give `jwtAuth` its `jwks` and drop the rest.
import { SignJWT } from "jose";
import { jwtAuth } from "marchland/server";
import type { Team } from "./game.ts";

/** Anyone who knows the secret can log in as any user, so set your own before others can reach the server. */
const secret = process.env.OFFICE_SECRET ?? "a secret for trying the office on one machine";

export const auth = jwtAuth({ secret });

/** The token's subject identifies the character, so the same name in the same team is the same person. */
export function issueToken(name: string, team: Team): Promise<string> {
  return new SignJWT({ name, team })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(`${team}/${name}`)
    .setExpirationTime("5 minutes")
    .sign(new TextEncoder().encode(secret));
}
