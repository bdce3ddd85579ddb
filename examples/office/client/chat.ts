import { RequestError } from "marchland/client";
import { element, find, isInDialog } from "./dom.ts";
import { TEAM_COLORS } from "./figures.ts";
import type { Session } from "./session.ts";

const LOG_LINES = 200;
const PROBLEMS = {
  said: null,
  silent: "This is a silent zone. Step outside to talk.",
  muted: "A moderator has muted you.",
};

const list = find("#log");
const input = find<HTMLInputElement>("#chat input");
/** The character whose talk is in the log. */
let owner = "";

const showLatest = (): void => list.scrollTo(0, list.scrollHeight);
// Turning a phone changes the log's height.
new ResizeObserver(showLatest).observe(list);
if (matchMedia("(pointer: coarse)").matches) input.placeholder = "Tap to chat, hold map to walk";

function log(className: string, ...children: (string | Node)[]): void {
  list.append(element("li", className, ...children));
  if (list.children.length > LOG_LINES) list.firstElementChild?.remove();
  showLatest();
}

/** A player who keeps walking into a full room is refused every second, so a note is not repeated. */
export function note(text: string): void {
  if (list.lastChild?.textContent !== text) log("note", text);
}

/** Says a line. Returns why it could not, if it could not. */
async function say({ client }: Session, text: string): Promise<string | null> {
  try {
    return PROBLEMS[(await client.me.requests.say({ text })).result];
  } catch (error) {
    const wait = error instanceof RequestError && error.retrySeconds;
    return wait ? `Not so fast. Try again in ${Math.ceil(wait)} s.` : "That may not have been heard.";
  }
}

export function startChat(session: Session): void {
  const { client, signal } = session;
  // Whoever signs in again finds the log and the draft as they were. Anybody else must not.
  if (owner !== client.me.id) {
    list.replaceChildren();
    input.value = "";
  }
  owner = client.me.id;

  client.onEvent("said", ({ name, team, text }) => {
    const speaker = element("b", "", name);
    speaker.style.color = TEAM_COLORS[team];
    log("", speaker, " ", text);
  });
  client.onEvent("told", ({ text }) => note(text));
  client.onStatus((status) => status === "closed" || note(`You are ${status}.`));

  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    const text = input.value.trim();
    input.value = "";
    input.blur();
    const problem = text && (await say(session, text));
    if (!problem) return;
    // The line goes back into the box, or into the note if the next one is there already.
    note(input.value ? `${problem} You wrote: ${text}` : problem);
    input.value ||= text;
  };
  const onKey = (event: KeyboardEvent): void => {
    if (isInDialog(event)) return;
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter" || event.target === input || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    input.focus();
  };
  find("#chat").addEventListener("submit", send, { signal });
  addEventListener("keydown", onKey, { signal });
}
