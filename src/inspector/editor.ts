import type { Point } from "../geometry/shapes.ts";
import type { MapPlace, Sheet, SheetAnswer } from "../protocol/wire/inspector.ts";
import { ApiError, ask, reasonOf, sentence } from "./api.ts";
import { describePlace } from "./details.ts";
import { banner, button, byId, count, el, group, note, say } from "./dom.ts";
import { Draft } from "./draft.ts";
import { type FieldPath, type Setter, withValue } from "./fields.ts";
import { describeSheet, formOf } from "./form.ts";
import type { MapView } from "./map.ts";
import type { Page, PageEditor } from "./page.ts";
import { changed } from "./reshape.ts";
import { type Bench, HINTS, type Tool, Tools } from "./tools.ts";

/** The page's edit mode. Unsaved changes are kept here, so they survive a reload of the server. */
export class Editor implements Bench, PageEditor {
  readonly map: MapView;
  readonly tools = new Tools(this, () => this.#sheet!);
  readonly #page: Page;
  readonly #drafts = new Map<string, Draft>();
  readonly #modes = [button("Inspect", () => this.#turn(false)), button("Edit", () => this.#turn(true))] as const;
  readonly #toolButtons = Object.keys(HINTS).map((tool) => button(tool, () => this.tools.use(tool as Tool)));
  readonly #state = el("small");
  readonly #undo = button("Undo", () => this.step("undo"));
  readonly #redo = button("Redo", () => this.step("redo"));
  readonly #save = button("Save", () => void this.save(), "primary");
  #on = false;
  #fetched: { readonly template: string; readonly answer: SheetAnswer } | null = null;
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
    return this.#sheet !== null;
  }

  get subject(): MapPlace | undefined {
    const place = this.map.chosenPlace;
    return this.active && place && isEditable(place) ? place : undefined;
  }

  get #answer(): SheetAnswer | null {
    return this.#on && this.#fetched?.template === this.map.chart?.template ? (this.#fetched?.answer ?? null) : null;
  }

  get #sheet(): Sheet | null {
    const answer = this.#answer;
    return answer && "version" in answer ? answer : null;
  }

  get #draft(): Draft {
    return this.#draftOf(this.map.chart?.template ?? "");
  }

  async refresh(problem: string | null): Promise<void> {
    if (!this.#modes[0].isConnected) {
      byId("modes").append(...this.#modes);
      this.#page.show();
    }
    const { chart } = this.map;
    const asOf = `${chart?.run} ${problem}`;
    if (!this.#on || !chart || (asOf === this.#asOf && this.#sheet)) return;
    await this.#fetch(chart.template);
    this.#asOf = asOf;
  }

  places(running: readonly MapPlace[]): readonly MapPlace[] {
    if (!this.active) return running;
    const fixed = running.filter((place) => !isEditable(place));
    return [...this.#draft.places, ...fixed.map((place) => ({ ...place, key: `fixed ${place.key}` }))];
  }

  panel(): HTMLElement | null {
    this.#showControls();
    const [answer, place, { subject }] = [this.#answer, this.map.chosenPlace, this];
    if (!answer) return null;
    if ("whyNot" in answer) return el("div", {}, el("h2", {}, "Not editable"), note(sentence(answer.whyNot)));
    if (!place) return describeSheet(answer);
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
    this.#page.choose(place.key);
  }

  settle(): void {
    this.#page.show();
  }

  pick(at: Point): void {
    this.#page.click(at);
  }

  remove(): void {
    if (!this.subject) return;
    this.#draft.put(this.subject.key, null);
    this.#page.choose(null);
  }

  step(way: "undo" | "redo"): void {
    this.#draft[way]();
    this.#page.show();
  }

  async save(): Promise<void> {
    // Blur the focused field, since a field is applied only when it loses focus.
    (document.activeElement as HTMLElement | null)?.blur();
    const [sheet, changes, chosen] = [this.#sheet, this.#draft.changes(), this.subject];
    if (!sheet || changes.length === 0 || document.body.inert) return;
    const { template } = this.map.chart!;
    // Block input during the save, since the save changes the keys of places.
    document.body.inert = true;
    try {
      const query = { space: template, version: sheet.version };
      const saved = await ask<Sheet>(
        "sheet",
        query,
        "POST",
        changes.map(({ change }) => change),
      );
      this.#saves++;
      this.#drafts.delete(template);
      this.#take(template, saved);
      const isChosen = ({ kind, value }: MapPlace): boolean =>
        kind === chosen?.kind && value.name === chosen.value.name;
      this.#page.choose(saved.places.findLast(isChosen)?.key ?? null);
      banner("save", null);
    } catch (error) {
      const [, number, cause] = /, edit (\d+): (.*)/s.exec(reasonOf(error)) ?? [];
      if (number) this.#page.choose(changes[Number(number) - 1]!.key);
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

  #turn(on: boolean): void {
    this.#on = on;
    this.#asOf = "";
    this.tools.use("Select");
    // If this fails, the next poll reports it.
    this.#page.refresh().catch(() => {});
  }

  async #fetch(template: string): Promise<void> {
    const saves = this.#saves;
    const answer = await ask<SheetAnswer>("sheet", { space: template }).catch((error) => {
      if (error instanceof ApiError && error.status === 400) return { whyNot: error.message };
      throw error;
    });
    // Ignore this response if a save has finished or is under way, since the save's response is newer.
    if (saves === this.#saves && !document.body.inert) this.#take(template, answer);
  }

  #take(template: string, answer: SheetAnswer): void {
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
    say(byId("hint"), active && (tools.tool !== "Select" || this.subject) ? HINTS[tools.tool] : "");
    say(this.#state, size > 0 ? count(size, "unsaved change") : this.#saves > 0 ? "Saved" : "");
    [this.#undo.disabled, this.#redo.disabled] = [!canUndo, !canRedo];
    if (active !== this.#save.isConnected) {
      byId("actions").replaceChildren(...(active ? [this.#state, this.#undo, this.#redo, this.#save] : []));
    }
    this.map.overlay = active ? (pen) => tools.paint(pen) : null;
  }
}

function isEditable({ source, kind }: MapPlace): boolean {
  return source === "map" && kind !== "portal";
}
