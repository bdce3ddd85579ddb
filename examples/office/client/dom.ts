export function find<E extends HTMLElement>(selector: string): E {
  return document.querySelector<E>(selector)!;
}

/** Strings are appended as text, so nothing that a player types becomes markup. */
export function element(tag: string, className: string, ...children: (string | Node)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Keeps the keyboard with the game after a click, so that Enter opens the chat and does not press the button again. */
export function keepFocusOff(area: HTMLElement): void {
  area.addEventListener("mousedown", (event) => event.preventDefault());
}

export function isInDialog({ target }: Event): boolean {
  return target instanceof Element && target.closest("dialog") !== null;
}
