import { REACTIONS } from "../../space/boundaries/boundary.ts";
import { type Color, VOICE_MODES } from "../../space/map.ts";
import { button, el } from "../dom.ts";
import { hexOf } from "../palette.ts";
import { rounded } from "./reshape.ts";
import { ITEMS } from "./templates.ts";

export type FieldPath = readonly (string | number)[];
/**
 * Sets the value at a path, or removes it if the value is undefined. `typed` means that the field already shows the
 * value.
 */
export type Setter = (path: FieldPath, value: unknown, typed?: boolean) => void;

const CHOICES: Readonly<Record<string, readonly string[]>> = { reaction: REACTIONS, voice: VOICE_MODES };
const COLORS = ["color", "diffuse", "specular"];

export function withValue(within: unknown, [key, ...rest]: FieldPath, value: unknown): unknown {
  if (key === undefined) return value;
  const entries = new Map(Object.entries(within ?? {}));
  const part = withValue(entries.get(String(key)), rest, value);
  if (part === undefined) entries.delete(String(key));
  else entries.set(String(key), part);
  return typeof key === "number" ? [...entries.values()] : Object.fromEntries(entries);
}

/** The `data-path` of the row that holds a field. */
export function pathOf(path: FieldPath): string {
  return JSON.stringify(path);
}

export function fieldRow(className: string, path: FieldPath, ...children: HTMLElement[]): HTMLElement {
  const row = el("div", { className }, ...children);
  row.dataset.path = pathOf(path);
  return row;
}

/** Turns a key into a label: `windSpeed` becomes "Wind speed". */
export function labelOf(key: string): string {
  return key.charAt(0).toUpperCase() + key.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

export function textInput(
  value: string,
  label: string,
  set: (text: string) => void,
  offered: readonly string[] = [],
): HTMLElement {
  const input = el("input", { value, ariaLabel: label, spellcheck: false, oninput: () => set(input.value) });
  if (offered.length === 0) return input;
  const list = el("datalist", { id: `offered-${label}` }, ...offered.map((each) => el("option", { value: each })));
  input.setAttribute("list", list.id);
  return el("span", { className: "inputs" }, input, list);
}

export function removeButton(what: string, remove: () => void): HTMLElement {
  return Object.assign(button("×", remove, "remove"), { ariaLabel: `Remove ${what}` });
}

export function menu(label: string, choices: readonly string[], choose: (index: number) => void): HTMLElement {
  const options = [`${label}…`, ...choices].map((text, index) => el("option", { hidden: index === 0 }, text));
  const select = el(
    "select",
    { ariaLabel: label, className: "menu", onchange: () => choose(select.selectedIndex - 1) },
    ...options,
  );
  select.selectedIndex = 0;
  return select;
}

function numberInput(value: number, label: string, set: (value: number) => void): HTMLElement {
  const input = el("input", { type: "number", step: "any", defaultValue: String(rounded(value)), ariaLabel: label });
  let before = value;
  input.onfocus = (): void => {
    if (input.valueAsNumber !== rounded(before) && input.value !== "") before = input.valueAsNumber;
  };
  // Text that is no finite number counts as the number from before the typing.
  input.oninput = (): void => set(Number.isFinite(input.valueAsNumber) ? input.valueAsNumber : before);
  input.onblur = (): void => {
    if (!Number.isFinite(input.valueAsNumber)) input.value = String(rounded(before));
  };
  return input;
}

function inputFor(
  key: string,
  value: unknown,
  path: FieldPath,
  set: Setter,
  destinations: readonly string[],
): HTMLElement {
  const ariaLabel = labelOf(key);
  if (typeof value === "number") return numberInput(value, ariaLabel, (number) => set(path, number));
  if (typeof value === "boolean") {
    const box = el("input", { type: "checkbox", checked: value, ariaLabel, onchange: () => set(path, box.checked) });
    return box;
  }
  if (Object.hasOwn(CHOICES, key)) {
    const options = CHOICES[key]!.map((choice) => el("option", { selected: choice === value }, choice));
    const select = el("select", { ariaLabel, onchange: () => set(path, select.value) }, ...options);
    return select;
  }
  if (typeof value === "string")
    return textInput(value, ariaLabel, (text) => set(path, text), key === "to" ? destinations : []);
  if (key === "entities") {
    const types = (text: string): string[] | undefined => text.match(/[^\s,]+/g) ?? undefined;
    const input = textInput((value as string[]).join(", "), ariaLabel, (text) => set(path, types(text)));
    return Object.assign(input, { placeholder: "All types" });
  }
  if (COLORS.includes(key)) {
    const parts = (): number[] =>
      [1, 3, 5].map((at) => rounded(Number.parseInt(well.value.slice(at, at + 2), 16) / 255));
    const well = el("input", {
      type: "color",
      value: hexOf(value as Color),
      ariaLabel,
      onchange: () => set(path, parts()),
    });
    return well;
  }
  const axes = (value as number[]).map((part, axis) =>
    numberInput(part, `${ariaLabel} ${"xyz"[axis]}`, (number) => set([...path, axis], number)),
  );
  return el("span", { className: "inputs" }, ...axes);
}

/** A card for each item of a list within a feature. */
export function itemsFor(
  key: keyof typeof ITEMS,
  items: readonly object[],
  path: FieldPath,
  set: Setter,
): HTMLElement[] {
  const noun = key.slice(0, -1);
  const cards = items.map((item, index) => {
    const title = el("small", { className: "grow" }, `${labelOf(noun)} ${index + 1}`);
    const head = el(
      "div",
      { className: "line" },
      title,
      removeButton(noun, () => set([...path, index], undefined)),
    );
    return el("div", { className: "item" }, head, ...fieldsFor(item, [...path, index], set));
  });
  return [...cards, button(`Add a ${noun}`, () => set([...path, items.length], ITEMS[key]))];
}

/** An input for each entry of a record, chosen by the type of its value. */
export function fieldsFor(
  record: object,
  path: FieldPath,
  set: Setter,
  destinations: readonly string[] = [],
): HTMLElement[] {
  return Object.entries(record).flatMap(([key, value]) => {
    if (key === "trees" || key === "plants") return itemsFor(key, value, [...path, key], set);
    const input = inputFor(key, value, [...path, key], (at, typed) => set(at, typed, true), destinations);
    return fieldRow("field", [...path, key], el("span", {}, labelOf(key)), input);
  });
}
