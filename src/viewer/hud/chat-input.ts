import type { Client } from "../../client/index.ts";
import { longestSpeechOf } from "../conventions/conventions.ts";
import { element } from "./hud.ts";

/** The chat input, which sends the `say` action. */
export class ChatInput {
  readonly #client: Client;
  readonly #line = element("speech") as HTMLInputElement;

  constructor(client: Client) {
    this.#client = client;
    element("say").addEventListener("click", () => this.#open());
    this.#line.addEventListener("blur", () => this.#line.toggleAttribute("hidden", true));
    addEventListener("keydown", (event) => {
      // An input method editor uses Enter and Escape while composing a word.
      if (event.isComposing || event.repeat || event.target instanceof HTMLButtonElement) return;
      if (event.key === "Escape") this.#close();
      if (event.key !== "Enter") return;
      if (this.#line.hidden) this.#open();
      else this.#send();
    });
  }

  update(): void {
    element("say").toggleAttribute("hidden", !this.#possible);
  }

  get #possible(): boolean {
    return this.#client.status === "connected" && longestSpeechOf(this.#client.me) > 0;
  }

  #open(): void {
    if (!this.#possible) return;
    this.#line.maxLength = longestSpeechOf(this.#client.me);
    this.#line.hidden = false;
    this.#line.focus();
  }

  /** While the client is disconnected, the text stays in the input. */
  #send(): void {
    if (!this.#possible) return;
    const text = this.#line.value.trim();
    if (text) this.#client.me.actions.say?.({ text });
    this.#close();
  }

  #close(): void {
    this.#line.value = "";
    this.#line.blur();
  }
}
