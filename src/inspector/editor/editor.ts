import type { Point } from "../../geometry/shapes.ts";
import type { EditableSpace, EditableSpaceAnswer, FieldWarning, MapPlace } from "../../protocol/wire/inspector.ts";
import { request, sentence } from "../api.ts";
import { describePlace } from "../details.ts";
import { banner, button, byId, count, el, group, note, setText } from "../dom.ts";
import type { MapView } from "../map.ts";
import type { Page, PageEditor } from "../page.ts";
import { type Draft, listOf } from "./draft.ts";
import { Drafts, type SaveFailure } from "./drafts.ts";
import { type FieldPath, type Setter, withValue } from "./fields.ts";
import { describeEditing } from "./form.ts";
import { FormPanel } from "./form-panel.ts";
import { changed } from "./reshape.ts";
import { HINTS, type Tool, type ToolHost, Tools } from "./tools.ts";

const STORED_MODE = "marchland-mode";
/** Warnings are asked for once the typing or dragging has paused for this long. */
const WARNINGS_DELAY_MS = 250;

/** The page's edit mode. Unsaved changes are kept here, so they survive a reload of the server. */
export class Editor implements ToolHost, PageEditor {
  readonly map: MapView;
  readonly tools = new Tools(this, () => ({ ...this.#editable!, names: this.#namesOf(this.#editable!) }));
  readonly form = new FormPanel();
  readonly #page: Page;
  readonly #drafts = new Drafts((space, newKeys) => this.#rebased(space, newKeys));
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
  /** The space, the server's run and its reload error at the last fetch. The file is fetched again when one changes. */
  #asOf = "";
  #hasSaved = false;
  #failure: SaveFailure | null = null;
  /** The field that is being typed in, and the place as it was before. */
  #typing: { readonly field: Element | null; readonly from: MapPlace } | null = null;
  /** The place that the warnings were last asked for. */
  #checked: MapPlace | undefined;
  #warningsTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(page: Page) {
    this.#page = page;
    this.map = page.map;
    byId("tools").append(...this.#toolButtons);
    this.form.element.addEventListener("focusin", () => {
      this.#typing = null;
    });
    addEventListener("beforeunload", (event) => {
      if (this.#unsaved !== "") event.preventDefault();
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

  get corners(): Point[] {
    return this.#draft.corners;
  }

  get #space(): string {
    return this.map.spaceMap?.template ?? "";
  }

  get #answer(): EditableSpaceAnswer | null {
    return (this.#on && this.#drafts.answerOf(this.#space)) || null;
  }

  get #editable(): EditableSpace | null {
    const answer = this.#answer;
    return answer && "version" in answer ? answer : null;
  }

  get #draft(): Draft {
    return this.#drafts.of(this.#space);
  }

  /** Says what closing the page would lose, in all spaces. It is empty if nothing would be lost. */
  get #unsaved(): string {
    const { all } = this.#drafts;
    const where = (drafts: typeof all): string =>
      drafts.every(([space]) => space === this.#space) ? "" : ` in ${drafts.map(([space]) => space).join(", ")}`;
    const [edited, drawn] = [all.filter(([, { size }]) => size > 0), all.filter(([, { corners }]) => corners[0])];
    const changes = edited.reduce((sum, [, { size }]) => sum + size, 0);
    if (changes > 0) return count(changes, "unsaved change") + where(edited);
    return drawn.length > 0 ? `Unfinished zone${where(drawn)}` : "";
  }

  async refresh(problem: string | null): Promise<void> {
    if (!this.#modes[0].isConnected) {
      byId("modes").append(...this.#modes);
      this.#on = sessionStorage.getItem(STORED_MODE) !== "inspect";
      this.#page.show();
    }
    const { spaceMap } = this.map;
    if (!this.#on || !spaceMap || document.body.inert) return;
    const asOf = `${spaceMap.template} ${spaceMap.run} ${problem}`;
    const hasChanged = asOf !== this.#asOf;
    if (hasChanged || !this.#editable) await this.#drafts.fetch(spaceMap.template);
    this.#asOf = asOf;
    if (hasChanged || this.#failure?.isUnanswered) await this.#reviewFailure();
    // The cause of a warning may lie outside the draft, such as a sound's file.
    await this.#fetchWarnings();
  }

  places(running: readonly MapPlace[]): readonly MapPlace[] {
    if (!this.active) return running;
    const fixed = running.filter((place) => !isEditable(place));
    return [...this.#draft.places, ...fixed.map((place) => ({ ...place, key: `fixed ${place.key}` }))];
  }

  panel(): HTMLElement | null {
    this.#showControls();
    this.#showBanners();
    const [answer, place, { subject }] = [this.#answer, this.map.selectedPlace, this];
    this.#watchWarnings(subject);
    if (!answer) return null;
    if ("whyNot" in answer) return el("div", {}, el("h2", {}, "Not editable"), note(sentence(answer.whyNot)));
    if (!place) return describeEditing(answer);
    if (!subject) {
      const why =
        place.source === "map" ? "A portal is changed in its file." : "The game's code makes it, so change it there.";
      return el("div", {}, describePlace(place), group("Not editable", note(why)));
    }
    const set: Setter = (...change) => this.#set(subject.key, ...change);
    this.form.show({ place: () => this.subject ?? subject, set, remove: () => this.remove() }, this.#namesOf(answer));
    return this.form.element;
  }

  newKey(): string {
    return this.#draft.newKey();
  }

  put(place: MapPlace, gesture?: object): void {
    this.#change(place.key, place, gesture);
    this.#page.select(place.key);
  }

  redraw(): void {
    this.#page.show();
  }

  pick(at: Point): void {
    this.#page.click(at);
  }

  remove(): void {
    if (!this.subject) return;
    this.#change(this.subject.key, null);
    this.#page.select(null);
  }

  step(way: "undo" | "redo"): void {
    this.#draft[way]();
    this.#failure = null;
    this.#page.show();
  }

  /** Saves every space that has changes. */
  async save(): Promise<void> {
    if (document.body.inert) return;
    const restoreFocus = this.form.rememberFocus();
    // A field that holds something invalid goes back to its last good value when it loses the focus.
    (document.activeElement as HTMLElement | null)?.blur();
    // Block input during the save, since the save changes the keys of places.
    document.body.inert = true;
    let failure: SaveFailure | null = null;
    for (const [space] of this.#drafts.all.filter(([, { size }]) => size > 0)) {
      const outcome = await this.#drafts.save(space);
      failure ??= outcome;
      this.#hasSaved = true;
    }
    document.body.inert = false;
    this.#failure = failure;
    if (failure?.key && failure.space === this.#space) this.#page.select(failure.key);
    else this.#page.show();
    restoreFocus();
  }

  #setEditing(on: boolean): void {
    [this.#on, this.#asOf] = [on, ""];
    sessionStorage.setItem(STORED_MODE, on ? "edit" : "inspect");
    this.#page.show();
    // If this fails, the next poll reports it.
    this.#page.refresh().catch(() => {});
  }

  /** The world or the connection has changed, so the reason for which a save failed may be gone. */
  async #reviewFailure(): Promise<void> {
    const failure = this.#failure;
    if (!failure || document.body.inert) return;
    const { space, isUnanswered } = failure;
    const now = await this.#drafts.save(space, { dryRun: true });
    if (this.#failure !== failure) return;
    this.#failure = now ?? (isUnanswered ? { space, reason: "the server is back, so save again" } : null);
    this.#page.show();
  }

  #rebased(space: string, newKeys: ReadonlyMap<string, string>): void {
    if (space === this.#space) this.map.selected = newKeys.get(this.map.selected ?? "") ?? this.map.selected;
    this.#page.show();
  }

  #namesOf({ names }: EditableSpace): EditableSpace["names"] {
    const { present, removed } = this.#drafts.markers;
    const destinations = [...new Set([...names.destinations, ...present])].filter((to) => !removed.includes(to));
    return { ...names, destinations };
  }

  #change(key: string, place: MapPlace | null, gesture?: object): void {
    this.#draft.put(key, place, gesture);
    this.#failure = null;
  }

  #set(key: string, path: FieldPath, value: unknown, typed = false): void {
    const place = this.map.places.find((each) => each.key === key);
    if (!place) return;
    const field = document.activeElement;
    const typing = typed && this.#typing?.field === field ? this.#typing : { field, from: place };
    this.#typing = typed && this.form.hasFocus ? typing : null;
    const after = withValue(place.value, path, value) as Record<string, unknown>;
    // Start from the place as it was before the typing, so that the 0 on the way to 0.5 leaves no trace.
    const next = changed(typing.from, { [path[0]!]: after[path[0]!] });
    this.#change(key, next, typing);
    if (typed) this.form.follow(next);
    else this.form.focusNext();
    this.#page.show();
  }

  #watchWarnings(subject: MapPlace | undefined): void {
    if (subject === this.#checked) return;
    if (subject?.key !== this.#checked?.key) this.form.showWarnings([]);
    this.#checked = subject;
    clearTimeout(this.#warningsTimer);
    // If this fails, the next poll tries again.
    this.#warningsTimer = setTimeout(() => this.#fetchWarnings().catch(() => {}), WARNINGS_DELAY_MS);
  }

  async #fetchWarnings(): Promise<void> {
    const { subject: place } = this;
    if (!place) return;
    const query = { list: listOf(place), place, markers: this.#drafts.markers };
    const warnings = await request<FieldWarning[]>("warnings", { space: this.#space }, "POST", query);
    if (place === this.subject) this.form.showWarnings(warnings);
  }

  /** The banners follow from the drafts, so each goes when its cause does. */
  #showBanners(): void {
    const within = (space: string): string => (space === this.#space ? "" : ` in ${space}`);
    if (this.#failure && this.#drafts.of(this.#failure.space).size === 0) this.#failure = null;
    const failure = this.#on ? this.#failure : null;
    banner("save", failure && sentence(`not saved${within(failure.space)}: ${failure.reason}`));
    const both = this.#drafts.all.flatMap(([space, { conflicts }]) => conflicts.map((name) => name + within(space)));
    const text = `Also changed in the file: ${both.join(", ")}. Save overwrites that, and Undo takes the file's version.`;
    banner("conflicts", this.#on && both.length > 0 ? text : null);
  }

  #showControls(): void {
    const { active, tools } = this;
    const { canUndo, canRedo } = this.#draft;
    const unsaved = this.#unsaved;
    for (const [index, mode] of this.#modes.entries()) mode.ariaPressed = String(this.#on === (index === 1));
    for (const tool of this.#toolButtons) tool.ariaPressed = String(tool.textContent === tools.tool);
    document.body.classList.toggle("editing", this.#on);
    byId("tools").hidden = !active;
    setText(byId("hint"), active && (tools.tool !== "Select" || this.subject) ? HINTS[tools.tool] : "");
    setText(this.#state, unsaved || (this.#hasSaved ? "Saved" : ""));
    [this.#undo.disabled, this.#redo.disabled] = [!active || !canUndo, !active || !canRedo];
    const isShown = active || unsaved !== "";
    if (isShown !== this.#save.isConnected) {
      byId("actions").replaceChildren(...(isShown ? [this.#state, this.#undo, this.#redo, this.#save] : []));
    }
    this.map.overlay = active ? (painter) => tools.paint(painter) : null;
  }
}

function isEditable({ source, kind }: MapPlace): boolean {
  return source === "map" && kind !== "portal";
}
