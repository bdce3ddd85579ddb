import { quote } from "../base/errors.ts";
import { isFile, isRemote, resolveFrom, shown, whyMissing } from "./files.ts";

const MAX_WARNINGS = 100;

/** What is wrong with a set of maps but does not stop them from being used. */
export class Warnings {
  readonly #subjects = new Set<string>();
  readonly #messages: string[] = [];

  /** Only the first warning about a subject is kept. */
  add(place: string, cause: string, subject = `${place}: ${cause}`): void {
    if (this.#subjects.has(subject)) return;
    this.#subjects.add(subject);
    if (this.#messages.length < MAX_WARNINGS) this.#messages.push(`${place}: ${cause}`);
  }

  /** The absolute path of a file that `from` names, or null after a warning that says what is lost with it. */
  find(from: string, kind: string, reference: string, loss = ""): string | null {
    const remote = isRemote(reference);
    const file = remote ? reference : resolveFrom(from, reference);
    if (this.#subjects.has(file)) return null;
    if (!remote && isFile(file)) return file;
    const fault = remote ? "is remote and is not fetched" : whyMissing(file);
    this.add(shown(from), `${kind} ${quote(reference)} ${fault}${loss && `, so ${loss}`}`, file);
    return null;
  }

  list(): string[] {
    const more = this.#subjects.size - this.#messages.length;
    return more > 0 ? [...this.#messages, `and ${more} more warnings`] : [...this.#messages];
  }
}
