// What is wrong with voice at present. The rest of the page works regardless.
import { element, find, keepFocusOff } from "./dom.ts";
import { nameOf, type Session } from "./session.ts";

const list = find("#problems");
keepFocusOff(list);

export function showProblems(session: Session): void {
  const { voice } = session;
  /** By their text. One that the user has dismissed stays here, so it returns only if it happens again. */
  const rows = new Map<string, HTMLElement>();
  list.replaceChildren();
  voice.onChange(() => {
    const texts = voice.errors.map(({ message, peer }) =>
      peer ? `The call with ${nameOf(session, peer)} could not be connected. Trying again.` : message,
    );
    for (const [text, row] of rows) if (!texts.includes(text) && rows.delete(text)) row.remove();
    for (const text of texts) {
      if (rows.has(text)) continue;
      const dismiss = element("button", "quiet", "Dismiss");
      const row = list.appendChild(element("div", "", element("span", "", text), dismiss));
      dismiss.onclick = () => row.remove();
      rows.set(text, row);
    }
  });
}
