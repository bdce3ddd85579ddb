import { messageOf } from "../../base/errors.ts";
import type { Client, Entity } from "../../client/index.ts";
import { type Descriptor, type FieldDescriptors, fieldsOfVariant, type Plain } from "../../schema/field.ts";
import { type Ability, captionOf, nameOf } from "../conventions/conventions.ts";
import { element, isAnswering } from "./hud.ts";

const MAX_CHOICES = 24;

type Control = readonly [control: HTMLElement, read: () => unknown];

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function choice(options: readonly HTMLOptionElement[]): Control {
  const select = make("select", {}, ...options);
  return [select, () => select.value || null];
}

/** An option for each other entity of a type that is in view, nearest first. */
function othersOf(client: Client, type: string): HTMLOptionElement[] {
  const { me, entities } = client;
  const distance = ({ x, y }: Entity): number => Math.hypot(x - me.x, y - me.y);
  return [...entities.values()]
    .filter((entity) => entity.type === type && entity.id !== me.id && entity.portal === null)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MAX_CHOICES)
    .map((entity) => new Option(`${nameOf(client, entity) || type} (${Math.round(distance(entity))} m)`, entity.id));
}

function controlFor(client: Client, type: Descriptor): Control {
  if (type.kind === "enum") return choice(type.values.map((value) => new Option(value, value)));
  if (type.kind === "ref") return choice([...othersOf(client, type.to), new Option("none", "")]);
  if (type.kind === "bool") {
    const box = make("input", { type: "checkbox" });
    return [box, () => box.checked];
  }
  if (type.kind === "string") {
    const line = make("input", { maxLength: type.max });
    return [line, () => line.value];
  }
  const input = make("input", { type: "number", required: true, value: "1", step: type.kind[0] === "f" ? "any" : "1" });
  return [input, () => input.valueAsNumber];
}

/** Some rows of the form, and what has been entered in them. */
type Rows<Value> = readonly [rows: HTMLElement[], read: () => Value];

function rowsForFields(client: Client, fields: FieldDescriptors): Rows<Plain> {
  const parts = fields.map(([name, type]) => [name, ...rowsFor(client, name, type)] as const);
  return [parts.flatMap(([, rows]) => rows), () => Object.fromEntries(parts.map(([name, , read]) => [name, read()]))];
}

/** An optional value has a checkbox, and a union has a list of its variants. What is chosen there decides the next rows. */
function rowsFor(client: Client, name: string, type: Descriptor): Rows<unknown> {
  if (type.kind === "optional") {
    return withDetails(rowsFor(client, name, { kind: "bool" }), (isGiven) =>
      isGiven ? rowsFor(client, "value", type.of) : [[], () => null],
    );
  }
  if (type.kind === "union") {
    const values = type.variants.map(([variant]) => variant);
    return withDetails(rowsFor(client, name, { kind: "enum", values }), (variant) => {
      const [rows, read] = rowsForFields(client, fieldsOfVariant(type, variant));
      return [rows, () => ({ [type.tag]: variant, ...read() })];
    });
  }
  const [control, read] = controlFor(client, type);
  return [[make("label", {}, make("span", {}, captionOf(name)), control)], read];
}

function withDetails([rows, chosen]: Rows<unknown>, detailsFor: (choice: unknown) => Rows<unknown>): Rows<unknown> {
  let details = detailsFor(chosen());
  const group = make("fieldset", {}, ...details[0]);
  rows[0]!.addEventListener("change", () => {
    details = detailsFor(chosen());
    group.replaceChildren(...details[0]);
  });
  return [[...rows, group], () => details[1]()];
}

/** Asks for some fields, such as those of an action's payload. */
export class ActionForm {
  readonly #client: Client;
  readonly #form = element("form");
  readonly #problem = make("p", { role: "alert" });
  /** The action whose payload the form holds. The form keeps its contents after sending, in case of a refusal. */
  #action: string | null = null;

  constructor(client: Client) {
    this.#client = client;
    // What is typed in the form does not steer the player.
    this.#form.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.isComposing) return;
      if (event.key === "Escape") this.close();
    });
    client.onRefusal(({ action, retrySeconds }) => {
      if (action === this.#action) this.#show(`Too fast. Send it again in ${Math.ceil(retrySeconds)} s.`);
    });
  }

  openAction({ name, fields }: Ability): void {
    this.open(captionOf(name), fields, (payload) => {
      if (!isAnswering(this.#client)) throw new Error("The server is not answering. Send it again in a moment.");
      this.#client.me.actions[name]?.(payload);
    });
    this.#action = name;
  }

  /** If `send` throws, the form stays open and shows the error. */
  open(title: string, fields: FieldDescriptors, send: (values: Plain) => void): void {
    const [rows, read] = rowsForFields(this.#client, fields);
    this.#action = null;
    this.#form.replaceChildren(
      make("h2", {}, title),
      ...rows,
      this.#problem,
      make("button", { type: "button", onclick: () => this.close() }, "Cancel"),
      make("button", { type: "submit" }, "Send"),
    );
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      try {
        send(read());
        this.#form.hidden = true;
        // Otherwise the hidden form would keep the focus, and swallow the next key.
        this.#form.querySelector<HTMLElement>(":focus")?.blur();
      } catch (error) {
        this.#problem.textContent = messageOf(error);
      }
    };
    this.#show("");
  }

  close(): void {
    this.#action = null;
    this.#form.hidden = true;
    this.#form.replaceChildren();
  }

  #show(problem: string): void {
    this.#problem.textContent = problem;
    this.#form.hidden = false;
    this.#form.querySelector<HTMLElement>("input, select")?.focus();
  }
}
