import type { Client } from "../../client/index.ts";
import { isOffered, longestSpeechOf } from "../conventions/conventions.ts";
import { element, isAnswering, setText } from "./hud.ts";

/** Waiting lines are sent at least this far apart, so that each one's refusal arrives before the next is sent. */
const RESEND_MS = 1000;

/** The chat input, which sends the `say` action. A line that the action's rate refuses is shown, and sent again later. */
export class ChatInput {
  readonly #client: Client;
  readonly #line = element("speech") as HTMLInputElement;
  #waiting: string[] = [];
  /** The last waiting line that was sent. If it is refused again, it keeps its place at the front. */
  #resent: string | undefined;
  #dueMs = 0;

  constructor(client: Client) {
    this.#client = client;
    element("say").addEventListener("click", () => this.#open());
    this.#line.addEventListener("blur", () => this.#line.toggleAttribute("hidden", true));
    addEventListener("keydown", (event) => {
      const isControl = event.target instanceof HTMLButtonElement || event.target instanceof HTMLAnchorElement;
      // An input method editor uses Enter and Escape while composing a word.
      if (event.isComposing || event.repeat || isControl) return;
      if (event.key === "Escape") {
        if (this.#line.hidden) this.#waiting = [];
        this.#close();
      }
      if (event.key !== "Enter") return;
      if (this.#line.hidden) this.#open();
      else this.#send();
    });
    client.onRefusal(({ action, retrySeconds, payload }) => {
      const text = payload?.text;
      if (action !== "say" || typeof text !== "string" || !this.#possible) return;
      if (text === this.#resent) this.#waiting.unshift(text);
      else this.#waiting.push(text);
      this.#dueMs = performance.now() + 1000 * retrySeconds;
    });
    // The lines were meant for the players of the last world.
    client.onWorld(() => this.#waiting.splice(0));
  }

  update(): void {
    const nowMs = performance.now();
    if (this.#waiting.length > 0 && nowMs >= this.#dueMs && this.#canSend) {
      this.#resent = this.#waiting.shift();
      this.#dueMs = nowMs + RESEND_MS;
      this.#client.me.actions.say?.({ text: this.#resent });
    }
    const seconds = Math.max(1, Math.ceil((this.#dueMs - nowMs) / 1000));
    setText(element("unsent"), [`Too fast. Sending in ${seconds} s:`, ...this.#waiting].join("\n"));
    element("unsent").toggleAttribute("hidden", this.#waiting.length === 0);
    element("say").toggleAttribute("hidden", !this.#possible || !isOffered(this.#client.me, "say"));
  }

  get #possible(): boolean {
    return this.#client.status === "connected" && longestSpeechOf(this.#client.me) > 0;
  }

  get #canSend(): boolean {
    return this.#possible && isAnswering(this.#client);
  }

  #open(): void {
    if (!this.#possible) return;
    this.#line.maxLength = longestSpeechOf(this.#client.me);
    this.#line.hidden = false;
    this.#line.focus();
  }

  /** While the server is not answering, the text stays in the input. */
  #send(): void {
    if (!this.#canSend) return;
    const text = this.#line.value.trim();
    if (text && this.#waiting.length > 0) this.#waiting.push(text);
    else if (text) this.#client.me.actions.say?.({ text });
    this.#close();
  }

  #close(): void {
    this.#line.value = "";
    this.#line.blur();
  }
}
