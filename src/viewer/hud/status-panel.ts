import { messageOf } from "../../base/errors.ts";
import { element, setText } from "./hud.ts";

/** What a message can be about. Of several messages, the one whose subject comes first here is shown. */
const SUBJECTS = ["connection", "stall", "graphics", "map"] as const;

interface StatusMessage {
  readonly text: string;
  /** The page will not recover by itself. */
  readonly isFinal?: boolean;
  /** Whether to show a Reload button. Default: `isFinal`. */
  readonly offersReload?: boolean;
}

/** The message for something that has failed, and that the page is about to repeat. */
export function tryingAgain(what: string, error: unknown): StatusMessage {
  return { text: `${what}: ${messageOf(error)}. Trying again…` };
}

/** Says what is wrong with the connection, the graphics or the map. */
export class StatusPanel {
  readonly #messages = new Map<string, StatusMessage | null>();
  readonly #reload = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: "Reload",
    onclick: () => location.reload(),
  });

  set(subject: (typeof SUBJECTS)[number], message: StatusMessage | null): void {
    this.#messages.set(subject, message);
    const [shown] = SUBJECTS.flatMap((each) => this.#messages.get(each) ?? []);
    const panel = element("status");
    setText(panel, shown?.text ?? "");
    if (shown?.offersReload ?? shown?.isFinal) panel.append(this.#reload);
    panel.hidden = !shown;
    panel.classList.toggle("failed", shown?.isFinal === true);
  }
}
