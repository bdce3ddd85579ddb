// Stands in for a login provider. With a real one, give `jwtAuth` its `jwks` and drop the rest.
import { SignJWT } from "jose";
import { jwtAuth } from "marchland/server";
import type { Team } from "./game.ts";

/** Whoever knows it can log in as anyone, so set your own before others can reach the server. */
const secret = process.env.OFFICE_SECRET ?? "a secret for trying the office on one machine";

export const auth = jwtAuth({ secret });

/** The subject finds the character again, so one name in one team is one person. */
export function issueToken(name: string, team: Team): Promise<string> {
  return new SignJWT({ name, team })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(`${team}/${name}`)
    .setExpirationTime("5 minutes")
    .sign(new TextEncoder().encode(secret));
}
