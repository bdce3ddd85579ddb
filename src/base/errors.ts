/** A mistake in what the user supplied. Its message is complete, so it is shown without a stack trace. */
export class InputError extends Error {
  override name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Makes a user's value safe and short enough to put in a message. */
export function quote(value: unknown): string {
  let text: string;
  if (typeof value === "string") text = JSON.stringify(value.slice(0, 200));
  else if (Array.isArray(value)) text = "a list";
  else if (typeof value === "function") text = "a function";
  else text = typeof value === "object" && value !== null ? "an object" : String(value);
  const safe = text.replace(/[\u007f-\u009f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
  return safe.length > 120 ? `${safe.slice(0, 118)}…"` : safe;
}

/** Untrusted text, without the control characters that would begin a new line or send commands to a terminal. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

/** For the product's own mistakes, never for a user's or a client's. */
export function assert(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`Marchland bug: ${message}`);
}
