import type { EditableSpace, EditableSpaceAnswer, PlaceQuery } from "../../protocol/wire/inspector.ts";
import { ApiError, reasonOf, request } from "../api.ts";
import { Draft } from "./draft.ts";

/** Why a space was not saved. */
export interface SaveFailure {
  readonly space: string;
  readonly reason: string;
  /** The key of the place at fault, if the server has named one. */
  readonly key?: string;
  /** The server did not answer, so the save may have been written after all. */
  readonly isUnanswered?: boolean;
}

/** The draft of each space that has been opened for editing, and the fetching and saving of their files. */
export class Drafts {
  readonly #drafts = new Map<string, Draft>();
  readonly #answers = new Map<string, EditableSpaceAnswer>();
  readonly #rebased: (space: string, newKeys: ReadonlyMap<string, string>) => void;
  /** Counts the requests for each space's file, so that a late answer does not replace a newer one. */
  readonly #requests = new Map<string, number>();

  constructor(rebased: (space: string, newKeys: ReadonlyMap<string, string>) => void) {
    this.#rebased = rebased;
  }

  get all(): [space: string, draft: Draft][] {
    return [...this.#drafts];
  }

  /** The markers as the drafts have them, which is ahead of the world that runs. */
  get markers(): PlaceQuery["markers"] {
    const named = (side: "places" | "saved"): string[] =>
      this.all.flatMap(([space, draft]) =>
        draft[side].flatMap(({ kind, value }) => (kind === "marker" && value.name ? `${space}#${value.name}` : [])),
      );
    const present = new Set(named("places"));
    return { present: [...present], removed: named("saved").filter((each) => !present.has(each)) };
  }

  of(space: string): Draft {
    if (!this.#drafts.has(space)) this.#drafts.set(space, new Draft());
    return this.#drafts.get(space)!;
  }

  answerOf(space: string): EditableSpaceAnswer | undefined {
    return this.#answers.get(space);
  }

  async fetch(space: string): Promise<EditableSpaceAnswer> {
    const number = (this.#requests.get(space) ?? 0) + 1;
    this.#requests.set(space, number);
    const answer = await request<EditableSpaceAnswer>("sheet", { space });
    if (number === this.#requests.get(space)) this.#apply(space, answer);
    return answer;
  }

  /** Nothing else may fetch or change the draft meanwhile, except in a dry run, which only says if a save would fail. */
  async save(space: string, { dryRun = false } = {}): Promise<SaveFailure | null> {
    const draft = this.of(space);
    const known = new Set(draft.conflicts);
    let changes: ReturnType<Draft["changes"]> = [];
    try {
      // The file may have been changed by hand, by the save of another space, or by a save whose reply was lost.
      const answer = await this.fetch(space);
      if ("whyNot" in answer) return { space, reason: answer.whyNot };
      if (draft.conflicts.some((name) => !known.has(name))) {
        return { space, reason: "the file has just been changed. Look your changes over, and save again" };
      }
      changes = draft.changes();
      if (changes.length === 0) return null;
      const edits = changes.map(({ change }) => change);
      const post = (path: string, more = {}): Promise<EditableSpace> =>
        request(path, { space, version: answer.version, ...more }, "POST", edits);
      const { places } = await post("sheet/preview", { check: String(dryRun) });
      if (dryRun) return null;
      draft.expectSave(places);
      this.#apply(space, await post("sheet"));
      return null;
    } catch (error) {
      const [, number, cause] = /, edit (\d+): (.*)/s.exec(reasonOf(error)) ?? [];
      const key = changes[Number(number) - 1]?.key;
      return { space, reason: cause ?? reasonOf(error), key, isUnanswered: !(error instanceof ApiError) };
    }
  }

  #apply(space: string, answer: EditableSpaceAnswer): void {
    this.#answers.set(space, answer);
    this.#rebased(space, "places" in answer ? this.of(space).rebase(answer.places) : new Map());
  }
}
