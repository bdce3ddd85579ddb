// The window in which one panel at a time is open, and the menu that opens panels.
import { icon } from "./art.ts";
import { button, type Child, find, h, onKey } from "./dom.ts";

export interface Panel {
  readonly title: string;
  readonly icon: string;
  /** Makes the contents, each time that the panel opens. */
  render(): Child[];
}

let open: { panel: Panel; element: HTMLElement } | null = null;

let pinned: HTMLElement | null = null;

export function closePanel(panel = open?.panel): void {
  if (panel !== open?.panel) return;
  open?.element.remove();
  open = null;
}

export function frame(title: string, picture: string, close: () => unknown, children: Child[]): HTMLElement {
  const cross = Object.assign(button("✕", close, { style: "close" }), { ariaLabel: "Close" });
  const header = h("header", icon(picture), h("h2.grow", title), cross);
  return Object.assign(h("section.panel.card", header, h("div.body", ...children)), { ariaLabel: title });
}

/** Shows a frame that no panel may cover, until the returned function is called. */
export function pinFrame(element: HTMLElement): () => void {
  closePanel();
  pinned = document.body.appendChild(element);
  return () => element.remove();
}

export function togglePanel(panel: Panel): void {
  if (pinned?.isConnected) return;
  const wasOpen = open?.panel === panel;
  closePanel();
  if (wasOpen) return;
  open = { panel, element: frame(panel.title, panel.icon, () => closePanel(), panel.render()) };
  document.body.append(open.element);
}

/** Takes each panel by the letter that opens it. */
export function showMenu(panels: Record<string, Panel>): void {
  for (const [letter, panel] of Object.entries(panels)) {
    const toggle = (): void => togglePanel(panel);
    onKey(`Key${letter}`, toggle);
    find("menu").append(
      button([icon(panel.icon), h("kbd", letter), h("small.caption", panel.title)], toggle, { style: "slot" }),
    );
  }
  onKey("Escape", () => closePanel());
}

/** Calls `ask` now, and every two seconds while a new wrapper of the element is on the page. Returns that wrapper. */
export function poll(element: HTMLElement, ask: () => void): HTMLElement {
  const wrapper = h("div", element);
  const timer = setInterval(() => (wrapper.isConnected ? ask() : clearInterval(timer)), 2000);
  ask();
  return wrapper;
}
