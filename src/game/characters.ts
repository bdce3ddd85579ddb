import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys } from "../base/options.ts";

type Scalar = string | number | boolean | null;

/** One of a user's characters, as a selection screen needs it. */
export interface Character {
  readonly id: Id;
  readonly type: string;
  /** Empty for a character that was made without a name. */
  readonly name: string;
  /** Its public and private fields as they were last stored, except for lists, maps and records. */
  readonly state: Readonly<Record<string, Scalar>>;
}

/** The character that a client asks for. If its user has none of that name, `join` is asked to make one. */
export interface CharacterRequest {
  readonly name: string;
  /** Anything else that `join` needs, such as a class. It comes from the client, so `join` must check it. */
  readonly options: Readonly<Record<string, Scalar>>;
}

export interface CharacterOptions {
  /** How many characters one user may have. */
  readonly max: number;
  /** Whether no two characters in the world may have the same name. Default: true. */
  readonly uniqueNames?: boolean;
}

export function checkCharacterOptions(options: CharacterOptions): void {
  checkKeys(options, ["max", "uniqueNames"], "the option characters");
  const { max, uniqueNames = true } = options;
  if (!Number.isInteger(max) || max < 1 || max > LIMITS.charactersPerUser) {
    const rule = `a whole number from 1 to ${LIMITS.charactersPerUser}`;
    throw new InputError(`characters.max must be ${rule}, not ${quote(max)}`);
  }
  if (typeof uniqueNames !== "boolean") {
    throw new InputError(`characters.uniqueNames must be true or false, not ${quote(uniqueNames)}`);
  }
}

export function isScalar(value: unknown): value is Scalar {
  return value === null || ["string", "number", "boolean"].includes(typeof value);
}

/** Two names are the same if this gives the same text for both. Going through upper case makes "ß" equal "ss". */
export function foldName(name: string): string {
  return name.normalize("NFKC").toLowerCase().toUpperCase().normalize("NFKC");
}
