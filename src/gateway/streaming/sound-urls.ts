import type { MemberContext } from "../../member/member.ts";
import { isServedSound, signatureOf, withSignature } from "../../protocol/wire/signed-urls.ts";
import { isPublicSpace } from "../../space/zones/map-access.ts";
import type { Ticket } from "../login/login.ts";

/** The URL at which this player can fetch a sound that it hears in a space. */
export function soundUrlFor(
  { rules, host }: MemberContext,
  { entity, resume }: Ticket,
  space: string,
  url: string,
): string {
  if (!isServedSound(url) || isPublicSpace(rules, rules.atlas.space(space).template)) return url;
  return withSignature(url, signatureOf(host.hash, { id: entity, resumeHash: host.hash(resume) }, url));
}
