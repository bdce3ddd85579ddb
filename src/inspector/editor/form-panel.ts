import type { EditableSpace, FieldWarning, MapPlace } from "../../protocol/wire/inspector.ts";
import { sentence } from "../api.ts";
import { el } from "../dom.ts";
import { type FieldPath, pathOf } from "./fields.ts";
import { formOf, type Subject } from "./form.ts";
import { rounded } from "./reshape.ts";

const FIELDS = "[data-path]";

/** Holds the selected place's form, and keeps the focus and the warnings in place when the form is built again. */
export class FormPanel {
  readonly element = el("div", { tabIndex: -1, className: "form-panel" });
  /** What the form shows. */
  #place = "";
  #names = "";
  #warnings: readonly FieldWarning[] = [];
  #shownWarnings = "";
  #wantsFocus = false;

  get hasFocus(): boolean {
    return this.element.contains(document.activeElement);
  }

  /** Builds the form, unless it shows the place already. */
  show(subject: Subject, names: EditableSpace["names"]): void {
    const shown = [JSON.stringify(subject.place()), JSON.stringify(names)] as const;
    if (shown[0] === this.#place && shown[1] === this.#names) return;
    [this.#place, this.#names] = shown;
    const old = new Set(this.#rows.map(({ dataset }) => dataset.path));
    const restoreFocus = this.rememberFocus();
    const wantsFocus = this.#wantsFocus;
    [this.#wantsFocus, this.#shownWarnings] = [false, ""];
    this.element.replaceChildren(formOf(subject, names));
    this.showWarnings(this.#warnings);
    const added = this.#rows.find(({ dataset }) => !old.has(dataset.path));
    if (wantsFocus)
      (added?.querySelector<HTMLElement>("input, select") ?? this.element).focus({ preventScroll: !added });
    else restoreFocus();
  }

  /** A menu or a button of the form has been used, so the next form takes the focus, in its new field if it has one. */
  focusNext(): void {
    this.#wantsFocus = true;
  }

  /** Follows a change that was typed. Building the form again would lose the caret, or the click that ended the typing. */
  follow(place: MapPlace): void {
    this.#place = JSON.stringify(place);
    // A boundary's distances follow its radius.
    for (const [key, value] of Object.entries(place.value)) {
      const input = this.#rowAt([key])?.querySelector("input");
      if (typeof value === "number" && input && input !== document.activeElement) input.value = String(rounded(value));
    }
  }

  /** Returns a function that gives the focus back to the same field, also in a form that has been built since. */
  rememberFocus(): () => void {
    if (!this.hasFocus) return () => {};
    const inputsOf = (row?: Element | null): HTMLInputElement[] => [
      ...(row?.querySelectorAll<HTMLInputElement>("input, select") ?? []),
    ];
    const focused = document.activeElement as HTMLInputElement;
    const { selectionStart, selectionEnd } = focused;
    const row = focused.closest<HTMLElement>(FIELDS);
    const index = inputsOf(row).indexOf(focused);
    return () => {
      const input = inputsOf(this.#rows.find(({ dataset }) => dataset.path === row?.dataset.path))[index];
      (input ?? this.element).focus({ preventScroll: true });
      if (input?.type === "text") input.setSelectionRange(selectionStart, selectionEnd);
    };
  }

  showWarnings(warnings: readonly FieldWarning[]): void {
    this.#warnings = warnings;
    if (JSON.stringify(warnings) === this.#shownWarnings) return;
    this.#shownWarnings = JSON.stringify(warnings);
    for (const old of this.element.querySelectorAll(".warning")) old.remove();
    for (const old of this.element.querySelectorAll("[aria-invalid]")) old.ariaInvalid = null;
    for (const { path, text } of warnings) {
      const row = this.#rowAt(path) ?? this.#rowAt(path.slice(0, -1));
      const warning = el("p", { className: "warning", role: "status" }, sentence(text));
      if (row) row.append(warning);
      else this.element.prepend(warning);
      const input = [...(row?.querySelectorAll("input") ?? [])].at(-1);
      if (input) input.ariaInvalid = "true";
    }
  }

  get #rows(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>(FIELDS)];
  }

  #rowAt(path: FieldPath): HTMLElement | undefined {
    return this.#rows.find(({ dataset }) => dataset.path === pathOf(path));
  }
}
