// All the page's HTML is made here. Strings are appended as text, so nothing that a player types becomes markup.
export type Child = Node | string | false | null | undefined;

export const find = (id: string): HTMLElement => document.getElementById(id)!;

/** Gives the keyboard back to the game. */
const blur = (): void => (document.activeElement as HTMLElement | null)?.blur();
addEventListener("keydown", ({ key }) => key === "Escape" && blur());
addEventListener("click", ({ detail }) => detail > 0 && document.activeElement?.matches("button") && blur());

const present = (children: Child[]): (Node | string)[] => children.filter((child): child is Node | string => !!child);

/** `selector` is a tag with any id and classes, such as "div#chat.card". */
export function h(selector: string, ...children: Child[]): HTMLElement {
  const [head, ...classes] = selector.split(".");
  const [tag, id] = head!.split("#");
  const element = Object.assign(document.createElement(tag!), id && { id });
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

export function button(
  label: Child | Child[],
  onclick: () => unknown,
  { style = "", disabled = false } = {},
): HTMLElement {
  return Object.assign(h(`button.${style}`, ...[label].flat()), { type: "button", onclick, disabled });
}

export function field(label: string, properties: Partial<HTMLInputElement> = {}): HTMLInputElement {
  const defaults = { ariaLabel: label, placeholder: label, required: true, autocomplete: "off" };
  return Object.assign(document.createElement("input"), defaults, properties);
}

export const goldField = (label: string, value = ""): HTMLInputElement =>
  field(label, { type: "number", min: "1", max: "4000000000", value });

/** The submitting button's text is passed on, for a form that has several. */
export function form(submit: (choice: string) => unknown, ...children: Child[]): HTMLElement {
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    blur();
    submit(event.submitter?.textContent ?? "");
  };
  return Object.assign(h("form", ...children), { onsubmit });
}

export function bar(style: string, value: number, most: number, text = ""): HTMLElement {
  const element = h(`div.bar.${style}`, h("span", text));
  element.style.setProperty("--share", String(Math.min(1, value / Math.max(1, most))));
  return element;
}

const updates = new WeakMap<Element, () => void>();

/**
 * An element that is made anew whenever what `read` returns has changed. The client's state is plain data that is always
 * current, so this one mechanism follows fields, watched services, distances and the clock.
 */
export function live<Data>(selector: string, read: () => Data, render: (data: Data) => Child[]): HTMLElement {
  const element = h(`${selector}.live`);
  let shown: string | undefined = "";
  const update = (): void => {
    const data = read();
    const json = JSON.stringify(data);
    if (json !== shown) element.replaceChildren(...present(render(data)));
    shown = json;
  };
  updates.set(element, update);
  update();
  return element;
}

export const liveText = (selector: string, read: () => string): HTMLElement => live(selector, read, (text) => [text]);

export function refresh(): void {
  for (const element of document.querySelectorAll(".live")) updates.get(element)!();
}
setInterval(refresh, 100);

/** Whether a key is meant for the game, and not for a text field or the browser. */
export const isGameKey = (event: KeyboardEvent): boolean =>
  !(event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).matches?.("input, select"));

export function onKey(code: string, listener: () => unknown): void {
  addEventListener("keydown", (event) => {
    if (event.code !== code || event.repeat || !isGameKey(event)) return;
    event.preventDefault();
    listener();
  });
}
