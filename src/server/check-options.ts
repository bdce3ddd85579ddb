import { z } from "zod";
import { InputError, quote } from "../base/errors.ts";
import { choices } from "../base/options.ts";

/**
 * Checks options against a strict schema, and throws an `InputError` for the first mistake. An option's `describe` text
 * says what the option must be, and the message adds the value that was given. A check that has a message of its own
 * never shows the value, so options that may hold a secret use those.
 */
export function checkOptions(schema: z.ZodObject<Record<string, z.ZodType>>, given: unknown, where: string): void {
  const { error } = schema.safeParse(given, {
    error(issue): string {
      const [key] = issue.path ?? [];
      if (key !== undefined) return `${schema.shape[String(key)]!.description}, not ${quote(issue.input)}`;
      if (issue.code !== "unrecognized_keys") return `${where} must be an object, not ${quote(given)}`;
      return `${where} has no ${quote(issue.keys[0])}; ${choices(Object.keys(schema.shape))}`;
    },
  });
  if (!error) return;
  // A misspelt key is often the cause of the other mistakes.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0]!;
  throw new InputError(issue.message);
}

export function optionalNumber(low: number, high: number, what: string): z.ZodType {
  return z.number().min(low).max(high).optional().describe(`${what} must be a number from ${low} to ${high}`);
}

/** `requirement` is the message for anything but a text that passes the test. */
export function optionalText(requirement: string, isValid: (text: string) => boolean = () => true): z.ZodType {
  return z.string().refine(isValid).optional().describe(requirement);
}
