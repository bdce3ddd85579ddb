import { Writer } from "../../base/bytes.ts";
import type { RequestOutcome } from "../../game/requests.ts";
import type { ClientCaller } from "../../protocol/rows/requests.ts";
import { ANSWER_INDEX, type WireAnswer, writeAnswer } from "../../protocol/wire/answers.ts";
import type { RegionEntity } from "../entity.ts";
import { tellOwnClient } from "../owner-updates.ts";
import type { Region } from "../region.ts";

const scratch = new Writer();

/** Sends a player's client the outcome of its request, unless the session that made the request is over. */
export function answerClient(
  region: Region,
  entity: RegionEntity,
  { session, number, name }: ClientCaller,
  outcome: RequestOutcome,
): void {
  const codec = entity.type.requests.get(name)?.answer;
  const login = entity.player!.stored;
  if (!codec || !login.gateway || login.session !== session) return;
  if (outcome.ok) codec.write(scratch, outcome.value);
  send(region, entity, { number, status: outcome.ok ? "ok" : outcome.error, value: scratch.take() });
}

/** For the request with this command number, which has come more often than its rate allows. */
export function refuseRequest(region: Region, entity: RegionEntity, number: number, waitMs: number): void {
  scratch.uint(waitMs);
  send(region, entity, { number, status: "refused", value: scratch.take() });
}

/** An answer travels as an event. So it comes once, also to a client that resumes, and never before its handler's changes. */
function send(region: Region, entity: RegionEntity, answer: WireAnswer): void {
  scratch.uint(entity.type.events.size + ANSWER_INDEX);
  writeAnswer(scratch, answer);
  const forms = region.context.rules.catalog.types.map(({ index }) =>
    index === entity.type.index ? scratch.take() : null,
  );
  tellOwnClient(region, entity, { forms });
}
