import type { RecordPage, RecordSummary, ServiceTypeSummary, StoredRecord } from "../protocol/wire/records.ts";
import { ApiError, reasonOf, request, sentence } from "./api.ts";
import { describeStored, textOf } from "./details.ts";
import { button, byId, el, note, setText } from "./dom.ts";
import type { Page } from "./page.ts";

const VIEWS = ["Map", "Players", "Services"] as const;
type View = (typeof VIEWS)[number];

/** The lists of players and services, which take the place of the map, and the state of the selected one. */
export class Records {
  readonly #page: Page;
  readonly #views = VIEWS.map((view) => button(view, () => this.#open(view)));
  readonly #who = byId<HTMLSelectElement>("who");
  readonly #type = byId<HTMLSelectElement>("service-type");
  readonly #index = byId<HTMLSelectElement>("index");
  readonly #order = byId<HTMLSelectElement>("order");
  readonly #search = byId<HTMLInputElement>("record-search");
  #view: View = "Map";
  /** The `after` of each page up to the one that is shown. */
  #cursors = [""];
  #selected: string | null = null;
  /** Counts the refreshes, so that a late answer does not replace a newer one. */
  #refreshes = 0;
  #shown = "";

  constructor(page: Page) {
    this.#page = page;
    byId("views").append(...this.#views);
    byId("filters").oninput = (): void => this.#turnTo([""]);
    byId("previous").onclick = (): void => this.#turnTo(this.#cursors.slice(0, Math.max(1, this.#cursors.length - 1)));
    this.#open("Map");
  }

  get active(): boolean {
    return this.#view !== "Map";
  }

  async refresh(): Promise<void> {
    if (!this.active) return;
    const number = ++this.#refreshes;
    const id = this.#selected;
    const [list, stored] = await Promise.all([
      this.#fetchList().catch(explainRefusal),
      id === null ? null : request<StoredRecord | null>("record", { id }),
    ]);
    if (number !== this.#refreshes) return;
    this.#showList(list);
    this.#showRecord(stored);
    this.#page.showStatus("Live", true);
  }

  #open(view: View): void {
    [this.#view, this.#selected, this.#search.value] = [view, null, ""];
    this.#refreshes++;
    document.body.dataset.view = view.toLowerCase();
    for (const [at, each] of this.#views.entries()) each.ariaPressed = String(VIEWS[at] === view);
    this.#showList("Loading…");
    this.#showRecord(null);
    this.#turnTo([""]);
  }

  #turnTo(cursors: string[]): void {
    this.#cursors = cursors;
    byId("record-list").scrollTop = 0;
    this.#refreshNow();
  }

  #refreshNow(): void {
    // If this fails, the next poll reports it.
    this.refresh().catch(() => {});
  }

  /** Gives a page, or why there is none. */
  async #fetchList(): Promise<RecordPage | string> {
    const query = { search: this.#search.value, after: this.#cursors.at(-1)! };
    if (this.#view === "Players") {
      const online = this.#who.value === "online";
      this.#search.placeholder = online ? "Part of a name or an id" : "Start of a user id, or a character's id";
      return request<RecordPage>(online ? "players/online" : "players", query);
    }
    const types = await request<ServiceTypeSummary[]>("services/types");
    setOptions(
      this.#type,
      types.map(({ name }) => [name, name]),
    );
    const type = types.find(({ name }) => name === this.#type.value);
    setOptions(this.#index, [
      ["", "By key"],
      ...(type?.indexes ?? []).map(({ name }) => [name, `By ${name}`] as const),
    ]);
    if (!type) return "This game has no services.";
    const { name = "key", isText = true } = type.indexes.find(({ name }) => name === this.#index.value) ?? {};
    this.#search.placeholder = isText ? `Start of the ${name}` : `Value of ${name} to begin at`;
    const descending = String(this.#order.value === "descending");
    return request<RecordPage>("services", { ...query, type: type.name, by: this.#index.value, descending });
  }

  #showList(list: RecordPage | string): void {
    const { columns, rows, next } = typeof list === "string" ? { columns: [], rows: [], next: null } : list;
    const [cursors, container] = [this.#cursors, byId("record-list")];
    byId<HTMLButtonElement>("previous").disabled = cursors.length === 1;
    byId<HTMLButtonElement>("next").disabled = next === null;
    byId("next").onclick = (): void => this.#turnTo([...cursors, next!]);
    setText(byId("page-number"), `Page ${cursors.length}`);
    const shown = JSON.stringify([list, this.#selected]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const focused = container.contains(document.activeElement)
      ? (document.activeElement as HTMLButtonElement).value
      : null;
    const head = el("thead", {}, el("tr", {}, ...columns.map((name) => el("th", { scope: "col" }, name))));
    const table = el("table", {}, head, el("tbody", {}, ...rows.map((row) => this.#row(row))));
    container.replaceChildren(rows.length > 0 ? table : note(typeof list === "string" ? list : "Nothing matches."));
    [...table.querySelectorAll("button")].find(({ value }) => value === focused)?.focus({ preventScroll: true });
  }

  #row({ id, key, values }: RecordSummary): HTMLElement {
    // The button is for the keyboard. Its click reaches the row.
    const name = el(
      "button",
      { type: "button", value: id, title: key, ariaPressed: String(id === this.#selected) },
      key,
    );
    const onclick = (): void => {
      this.#selected = id;
      this.#refreshNow();
    };
    return el("tr", { onclick }, el("td", {}, name), ...values.map((value) => el("td", {}, textOf(value))));
  }

  #showRecord(stored: StoredRecord | null): void {
    const panel = byId("record");
    const absent = this.#selected === null ? "Choose a row to see its whole state." : "It is no longer stored.";
    const contents = stored ? describeStored(stored) : el("div", {}, note(absent));
    const record = stored?.record;
    if (record && "body" in record && stored.shard !== null) {
      const visit = (): void => {
        this.#open("Map");
        void this.#page.visitEntity(record);
      };
      contents.append(el("div", { className: "group" }, button("Show on the map", visit)));
    }
    if (contents.textContent !== panel.textContent) panel.replaceChildren(contents);
  }
}

/** A search that the server refuses is the user's to correct, and is no failure of the connection. */
function explainRefusal(error: unknown): string {
  if (error instanceof ApiError && error.status === 400) return sentence(reasonOf(error));
  throw error;
}

/** Keeps the choice if it is still on offer, and leaves an open menu alone unless the options have changed. */
function setOptions(select: HTMLSelectElement, options: readonly (readonly [value: string, label: string])[]): void {
  if (JSON.stringify(Array.from(select.options, ({ value, text }) => [value, text])) === JSON.stringify(options))
    return;
  const chosen = select.value;
  select.replaceChildren(
    ...options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );
}
