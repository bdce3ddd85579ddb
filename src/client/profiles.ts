import { isId } from "../base/ids.ts";
import { CLIENT_LIMITS } from "../base/limits.ts";
import type { Profile } from "../game/profiles.ts";
import { type ControlMessage, IDS_PER_QUESTION } from "../protocol/wire/constants.ts";
import { sameValue } from "../schema/field.ts";
import { Listeners } from "./listeners.ts";

/** The client's cache of the directory. The gateway keeps the same ids, and says when one changes. */
export class Profiles {
  readonly changes = new Listeners<[string, Profile | null]>();
  readonly #known = new Map<string, Profile | null>();
  #unasked: string[] = [];

  get(id: string): Profile | null {
    const known = this.#known;
    if (known.has(id) || !isId(id)) return known.get(id) ?? null;
    known.set(id, null);
    this.#unasked.push(id);
    if (known.size > CLIENT_LIMITS.profilesPerClient) known.delete(known.keys().next().value!);
    if (this.#unasked.length > CLIENT_LIMITS.profilesPerClient) this.#unasked.shift();
    return null;
  }

  take(answers: NonNullable<ControlMessage["profiles"]>): void {
    for (const [id, profile] of answers) {
      if (!this.#known.has(id) || sameValue(profile, this.#known.get(id))) continue;
      this.#known.set(id, profile);
      this.changes.call(id, profile);
    }
  }

  nextQuestion(): string[] | null {
    return this.#unasked.length > 0 ? this.#unasked.splice(0, IDS_PER_QUESTION) : null;
  }

  /** A new gateway knows of no earlier question. */
  restart(): void {
    this.#unasked = [...this.#known.keys()];
  }

  /** Another world's ids may be the same, and mean other people. */
  forget(): void {
    this.#known.clear();
  }
}
