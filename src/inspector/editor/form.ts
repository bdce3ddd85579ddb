import type { EditableSpace, MapPlace } from "../../protocol/wire/inspector.ts";
import type { Features, Properties, Property } from "../../space/map.ts";
import { button, type Child, el, group, note, swatch } from "../dom.ts";
import { PLACE_COLORS } from "../palette.ts";
import {
  fieldRow,
  fieldsFor,
  itemsFor,
  labelOf,
  menu,
  pathOf,
  removeButton,
  type Setter,
  textInput,
} from "./fields.ts";
import { FEATURES, templatesOf, withTemplate } from "./templates.ts";

/** What the form needs of the editor. */
export interface Subject {
  /** Returns the place's current value, which may have changed since the form was built. */
  readonly place: () => MapPlace;
  readonly set: Setter;
  readonly remove: () => void;
}

/** Parses text as JSON. Text that is no JSON stays a string, and so does a number that would not survive, like 1e999. */
function parse(text: string): Property {
  try {
    return JSON.parse(text, (_, value) => {
      if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new RangeError(text);
      return value;
    });
  } catch {
    return text;
  }
}

const print = (value: Property): string =>
  typeof value === "string" && parse(value) === value && !/[\r\n]/.test(value) ? value : JSON.stringify(value);

function featuresForm(features: Features, set: Setter): HTMLElement {
  const cards = Object.entries(features).map(([key, value]) => {
    const path = ["features", key];
    const title = el("b", { className: "grow" }, labelOf(key));
    const head = el(
      "div",
      { className: "line" },
      title,
      removeButton(key, () => set(path, undefined)),
    );
    const [record, within] = typeof value === "object" ? [value, path] : [{ [key]: value }, ["features"]];
    const fields =
      key === "sounds" || key === "forests" ? itemsFor(key, value, path, set) : fieldsFor(record, within, set);
    return el("div", { className: "card" }, head, ...fields);
  });
  const absent = Object.entries(FEATURES).filter(([key]) => !(key in features));
  const add = (index: number): void => set(["features", absent[index]![0]], absent[index]![1]);
  return group(
    "Features",
    ...cards,
    absent.length > 0 &&
      menu(
        "Add a feature",
        absent.map(([key]) => labelOf(key)),
        add,
      ),
  );
}

function propertiesForm({ place, set }: Subject, names: EditableSpace["names"]): HTMLElement {
  const now = (): Properties => {
    const { value } = place();
    return ("properties" in value && value.properties) || {};
  };
  const rows = Object.entries(now()).map(([first, value]) => {
    let [name, before] = [first, first];
    const rename = (wanted: string): void => {
      const old = name;
      // A name that is empty or taken counts as the name from before the typing.
      name = wanted === "" || (wanted !== old && Object.hasOwn(now(), wanted)) ? before : wanted;
      row.dataset.path = pathOf(["properties", name]);
      const entries = Object.entries(now()).map(([key, each]) => [key === old ? name : key, each]);
      if (name !== old) set(["properties"], Object.fromEntries(entries), true);
    };
    const nameInput = textInput(name, "Property", rename);
    nameInput.onblur = (): void => {
      before = name;
      Object.assign(nameInput, { value: name, title: name });
    };
    const offered = /^on(enter|leave)$/i.test(name) ? names.triggers : /^guard$/i.test(name) ? names.guards : [];
    const valueInput = textInput(
      print(value),
      `Value of ${name}`,
      (text) => set(["properties", name], parse(text), true),
      offered,
    );
    Object.assign(nameInput, { title: name });
    const row = fieldRow(
      "property",
      ["properties", name],
      nameInput,
      valueInput,
      removeButton(name, () => set(["properties", name], undefined)),
    );
    return row;
  });
  const add = (): void => {
    let number = 1;
    while (Object.hasOwn(now(), `property${number}`)) number++;
    set(["properties", `property${number}`], "");
  };
  const templates = Object.entries(templatesOf(place().kind, names));
  const apply = (index: number): void => set(["properties"], withTemplate(now(), templates[index]![1]));
  const adders = [
    menu(
      "Add a template",
      templates.map(([label]) => label),
      apply,
    ),
    button("Add a blank", add),
  ];
  return group("Properties", ...rows, el("div", { className: "line" }, ...adders));
}

/** The fields of one place. */
export function formOf(subject: Subject, names: EditableSpace["names"]): HTMLElement {
  const { kind, value } = subject.place();
  const none = { features: undefined, properties: undefined, shape: undefined };
  const { features, properties: _properties, shape: _shape, ...plain } = { ...none, ...value };
  const fields = kind === "boundary" ? { ...plain, entities: ("entities" in value && value.entities) || [] } : plain;
  const title = el("h3", { className: "grow" }, labelOf(kind));
  return el(
    "div",
    { className: "form" },
    el("div", { className: "line" }, swatch(PLACE_COLORS[kind]), title, button("Delete", subject.remove)),
    ...fieldsFor(fields, [], subject.set, names.destinations),
    features ? featuresForm(features, subject.set) : null,
    kind !== "boundary" && propertiesForm(subject, names),
  );
}

/** The panel that is shown in edit mode while nothing is selected. */
export function describeEditing({ file, imported, warnings }: EditableSpace): HTMLElement {
  const kept: Child =
    imported && note(`${imported} is never rewritten. To serve the edited world, name this file in its place.`);
  return el(
    "div",
    {},
    el("h2", {}, "Editing"),
    note("Take a tool to draw, or click a place to change it. Drag with the right button to pan."),
    group("Saves to", el("pre", {}, file), kept),
    warnings.length > 0 && group("Warnings", ...warnings.slice(0, 50).map(note)),
  );
}
