export type Child = Node | string | null | false;

/** Strings become text nodes, and nothing in this page is ever parsed as HTML. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return el("button", { type: "button", className, onclick }, label);
}

export function tinted<Kind extends HTMLElement>(element: Kind, color: string): Kind {
  element.style.setProperty("--color", color);
  return element;
}

export function swatch(color: string): HTMLElement {
  return tinted(el("span", { className: "swatch" }), color);
}

export function group(title: string, ...children: Child[]): HTMLElement {
  return el("div", { className: "group" }, el("h2", {}, title), ...children);
}

export function note(text: string): HTMLElement {
  return el("p", { className: "note" }, text);
}

/** Sets an element's text only if it differs, so that the user's text selection survives. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

const banners = new Map<string, HTMLElement>();

/** Shows the banner of a topic, replacing its previous text. Null removes the banner. */
export function banner(topic: string, text: string | null): void {
  const element = banners.get(topic) ?? el("p");
  banners.set(topic, element);
  setText(element, text ?? "");
  if (text === null) element.remove();
  else if (!element.isConnected) byId("banners").append(element);
}

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}
