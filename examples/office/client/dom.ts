export function find<E extends HTMLElement>(selector: string): E {
  return document.querySelector<E>(selector)!;
}

/** Strings are appended as text, so nothing that a player types becomes markup. */
export function element(tag: string, className: string, ...children: (string | Node)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
