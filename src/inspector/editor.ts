import type { Point } from "../geometry/shapes.ts";
import type { EditableSpace, EditableSpaceAnswer, MapPlace } from "../protocol/wire/inspector.ts";
import { ApiError, reasonOf, request, sentence } from "./api.ts";
import { describePlace } from "./details.ts";
import { banner, button, byId, count, el, group, note, setText } from "./dom.ts";
import { Draft } from "./draft.ts";
import { type FieldPath, type Setter, withValue } from "./fields.ts";
import { describeEditing, formOf } from "./form.ts";
import type { MapView } from "./map.ts";
import type { Page, PageEditor } from "./page.ts";
import { changed } from "./reshape.ts";
import { HINTS, type Tool, type ToolHost, Tools } from "./tools.ts";

/** The page's edit mode. Unsaved changes are kept here, so they survive a reload of the server. */
export class Editor implements ToolHost, PageEditor {
  readonly map: MapView;
  readonly tools = new Tools(this, () => this.#editable!);
  readonly #page: Page;
  readonly #drafts = new Map<string, Draft>();
  readonly #modes = [
    button("Inspect", () => this.#setEditing(false)),
    button("Edit", () => this.#setEditing(true)),
  ] as const;
  readonly #toolButtons = Object.keys(HINTS).map((tool) => button(tool, () => this.tools.use(tool as Tool)));
  readonly #state = el("small");
  readonly #undo = button("Undo", () => this.step("undo"));
  readonly #redo = button("Redo", () => this.step("redo"));
  readonly #save = button("Save", () => void this.save(), "primary");
  #on = false;
  #fetched: { readonly template: string; readonly answer: EditableSpaceAnswer } | null = null;
  /** The server's run and reload error at the time of the last fetch. The file is fetched again when either changes. */
  #asOf = "";
  #saves = 0;
  #form: { readonly of: MapPlace; readonly element: HTMLElement } | null = null;

  constructor(page: Page) {
    this.#page = page;
    this.map = page.map;
    byId("tools").append(...this.#toolButtons);
    addEventListener("beforeunload", (event) => {
      if ([...this.#drafts.values()].some(({ size }) => size > 0)) event.preventDefault();
    });
  }

  /** Whether edit mode is on and the space can be edited. */
  get active(): boolean {
    return this.#editable !== null;
  }

  get subject(): MapPlace | undefined {
    const place = this.map.selectedPlace;
    return this.active && place && isEditable(place) ? place : undefined;
  }

  get #answer(): EditableSpaceAnswer | null {
    return this.#on && this.#fetched?.template === this.map.spaceMap?.template ? (this.#fetched?.answer ?? null) : null;
  }

  get #editable(): EditableSpace | null {
    const answer = this.#answer;
    return answer && "version" in answer ? answer : null;
  }

  get #draft(): Draft {
    return this.#draftOf(this.map.spaceMap?.template ?? "");
  }

  async refresh(problem: string | null): Promise<void> {
    if (!this.#modes[0].isConnected) {
      byId("modes").append(...this.#modes);
      this.#page.show();
    }
    const { spaceMap } = this.map;
    const asOf = `${spaceMap?.run} ${problem}`;
    if (!this.#on || !spaceMap || (asOf === this.#asOf && this.#editable)) return;
    await this.#fetch(spaceMap.template);
    this.#asOf = asOf;
  }

  places(running: readonly MapPlace[]): readonly MapPlace[] {
    if (!this.active) return running;
    const fixed = running.filter((place) => !isEditable(place));
    return [...this.#draft.places, ...fixed.map((place) => ({ ...place, key: `fixed ${place.key}` }))];
  }

  panel(): HTMLElement | null {
    this.#showControls();
    const [answer, place, { subject }] = [this.#answer, this.map.selectedPlace, this];
    if (!answer) return null;
    if ("whyNot" in answer) return el("div", {}, el("h2", {}, "Not editable"), note(sentence(answer.whyNot)));
    if (!place) return describeEditing(answer);
    if (!subject) {
      const why =
        place.source === "map" ? "A portal is changed in its file." : "The game's code makes it, so change it there.";
      return el("div", {}, describePlace(place), group("Not editable", note(why)));
    }
    if (JSON.stringify(this.#form?.of) !== JSON.stringify(subject)) {
      const set: Setter = (...change) => this.#set(subject.key, ...change);
      const element = formOf({ place: () => this.subject ?? subject, set, remove: () => this.remove() }, answer);
      this.#form = { of: subject, element };
    }
    return this.#form!.element;
  }

  newKey(): string {
    return this.#draft.newKey();
  }

  put(place: MapPlace, gesture?: object): void {
    this.#draft.put(place.key, place, gesture);
    this.#page.select(place.key);
  }

  endGesture(): void {
    this.#page.show();
  }

  pick(at: Point): void {
    this.#page.click(at);
  }

  remove(): void {
    if (!this.subject) return;
    this.#draft.put(this.subject.key, null);
    this.#page.select(null);
  }

  step(way: "undo" | "redo"): void {
    this.#draft[way]();
    this.#page.show();
  }

  async save(): Promise<void> {
    // Blur the focused field, since a field is applied only when it loses focus.
    (document.activeElement as HTMLElement | null)?.blur();
    const [editable, changes, selected] = [this.#editable, this.#draft.changes(), this.subject];
    if (!editable || changes.length === 0 || document.body.inert) return;
    const { template } = this.map.spaceMap!;
    // Block input during the save, since the save changes the keys of places.
    document.body.inert = true;
    try {
      const query = { space: template, version: editable.version };
      const saved = await request<EditableSpace>(
        "sheet",
        query,
        "POST",
        changes.map(({ change }) => change),
      );
      this.#saves++;
      this.#drafts.delete(template);
      this.#applyFetched(template, saved);
      const isSelected = ({ kind, value }: MapPlace): boolean =>
        kind === selected?.kind && value.name === selected.value.name;
      this.#page.select(saved.places.findLast(isSelected)?.key ?? null);
      banner("save", null);
    } catch (error) {
      const [, number, cause] = /, edit (\d+): (.*)/s.exec(reasonOf(error)) ?? [];
      if (number) this.#page.select(changes[Number(number) - 1]!.key);
      const isStale = error instanceof ApiError && error.status === 409;
      const next = isStale ? " Your changes now lie over the new version: look them over, and save again." : "";
      banner("save", sentence(`not saved: ${cause ?? reasonOf(error)}`) + next);
      if (isStale) this.#asOf = "";
    } finally {
      document.body.inert = false;
    }
  }

  #draftOf(template: string): Draft {
    if (!this.#drafts.has(template)) this.#drafts.set(template, new Draft());
    return this.#drafts.get(template)!;
  }

  #setEditing(on: boolean): void {
    this.#on = on;
    this.#asOf = "";
    this.tools.use("Select");
    // If this fails, the next poll reports it.
    this.#page.refresh().catch(() => {});
  }

  async #fetch(template: string): Promise<void> {
    const saves = this.#saves;
    const answer = await request<EditableSpaceAnswer>("sheet", { space: template }).catch((error) => {
      if (error instanceof ApiError && error.status === 400) return { whyNot: error.message };
      throw error;
    });
    // Ignore this response if a save has finished or is under way, since the save's response is newer.
    if (saves === this.#saves && !document.body.inert) this.#applyFetched(template, answer);
  }

  #applyFetched(template: string, answer: EditableSpaceAnswer): void {
    this.#fetched = { template, answer };
    const both = "places" in answer ? this.#draftOf(template).rebase(answer.places) : [];
    if (both.length > 0) banner("save", `Also changed in the file, which saving will overwrite: ${both.join(", ")}`);
    this.#page.show();
  }

  #set(key: string, path: FieldPath, value: unknown, typed = false): void {
    const place = this.map.places.find((each) => each.key === key);
    if (!place) return;
    const after = withValue(place.value, path, value) as Record<string, unknown>;
    const next = changed(place, { [path[0]!]: after[path[0]!] });
    // If the field already shows the change, keep the form. Rebuilding it would lose the focus, and the click that
    // blurred the field.
    const isShown = typed && JSON.stringify(next.value) === JSON.stringify(after);
    if (isShown && this.#form) this.#form = { ...this.#form, of: next };
    this.#draft.put(key, next);
    this.#page.show();
  }

  #showControls(): void {
    const { active, tools } = this;
    const { size, canUndo, canRedo } = this.#draft;
    for (const [index, mode] of this.#modes.entries()) mode.ariaPressed = String(this.#on === (index === 1));
    for (const tool of this.#toolButtons) tool.ariaPressed = String(tool.textContent === tools.tool);
    document.body.classList.toggle("editing", this.#on);
    byId("tools").hidden = !active;
    setText(byId("hint"), active && (tools.tool !== "Select" || this.subject) ? HINTS[tools.tool] : "");
    setText(this.#state, size > 0 ? count(size, "unsaved change") : this.#saves > 0 ? "Saved" : "");
    [this.#undo.disabled, this.#redo.disabled] = [!canUndo, !canRedo];
    if (active !== this.#save.isConnected) {
      byId("actions").replaceChildren(...(active ? [this.#state, this.#undo, this.#redo, this.#save] : []));
    }
    this.map.overlay = active ? (painter) => tools.paint(painter) : null;
  }
}

function isEditable({ source, kind }: MapPlace): boolean {
  return source === "map" && kind !== "portal";
}
