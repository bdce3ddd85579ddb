import { LIMITS, TIMES } from "../../base/limits.ts";
import { type Change, type Row, removeRow } from "../../ports/store.ts";
import { indexKeyOf, keyOf } from "./rows.ts";

/** One call of game code that did not return. */
export interface Hang {
  /** An entity's id, or what stands for a user in a hook. */
  readonly subject: string;
  /** The key of the durable message that was being handled, or empty. */
  readonly message: string;
  readonly ms: number;
}

/** The hangs of one handler, oldest first. What is quarantined follows from them. The row's version is new at every change. */
export interface HangsRecord {
  readonly handler: string;
  /** Whether its subjects are gone after a crash, so that the same one cannot hang twice. */
  readonly transient: boolean;
  readonly hangs: readonly Hang[];
}

/** The calls of one handler that are not made. An empty `subject` or `message` stands for all. */
export type QuarantinedCalls = Hang;

/**
 * A cause that has hung twice is quarantined. If the fault turns out to lie in the handler and not in one message or
 * entity, the quarantine widens, or each new message or entity would cost another two processes.
 */
export function quarantinedBy({ hangs, transient }: HangsRecord): QuarantinedCalls[] {
  const bySubject = new Map<string, QuarantinedCalls>();
  for (const [index, hang] of hangs.entries()) {
    const { subject, message, ms } = hang;
    const soFar = hangs.slice(0, index + 1);
    const recent = soFar.filter((other) => ms - other.ms < TIMES.relatedHangsMs);
    if (new Set(recent.map((other) => other.subject)).size >= (transient ? 2 : 3))
      return [{ subject: "", message: "", ms }];
    const own = soFar.filter((other) => other.subject === subject);
    if (own.length >= 2 && own.every((other) => other.message === message)) bySubject.set(subject, hang);
    else if (own.length >= 3) bySubject.set(subject, { subject, message: "", ms });
  }
  return [...bySubject.values()];
}

/** Says in words which calls of a handler are meant. */
export function describeCalls({ subject, message }: Pick<Hang, "subject" | "message">): string {
  return message ? `the message ${message} to ${subject}` : subject || "everybody";
}

/** The change that adds hangs to a handler's row, as it was read. */
export function addHangs(row: Row | undefined, added: HangsRecord, version: string): Change {
  const earlier = (row?.value as HangsRecord | undefined)?.hangs ?? [];
  return putHangs(row, { ...added, hangs: [...earlier, ...added.hangs].slice(-LIMITS.hangsPerHandler) }, version);
}

/** The change that takes a hang back, for a call that has returned after all. */
export function removeHang(row: Row, { subject, ms }: Hang, version: string): Change {
  const record = row.value as HangsRecord;
  const hangs = record.hangs.filter((other) => other.subject !== subject || other.ms !== ms);
  return hangs.length === 0 ? removeRow(row) : putHangs(row, { ...record, hangs }, version);
}

function putHangs(row: Row | undefined, value: HangsRecord, version: string): Change {
  const put = { indexKey: indexKeyOf.hangs, version, value };
  return { key: keyOf.hangs(value.handler), expect: row?.version ?? null, put };
}
