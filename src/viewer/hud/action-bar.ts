import type { Client } from "../../client/index.ts";
import type { Point } from "../../geometry/shapes.ts";
import { isTyping } from "../controls.ts";
import { headingOfClick, headingOfKey } from "../conventions/aim.ts";
import { type Ability, abilitiesOf, captionOf, isOffered, usageOf } from "../conventions/conventions.ts";
import type { Stage } from "../scene/stage.ts";
import type { ActionForm } from "./action-form.ts";
import { element, setText } from "./hud.ts";

const MAX_KEYS = 9;

/** A button and a number key for each ability. A click in the scene sends the first aimed ability. */
export class ActionBar {
  readonly #client: Client;
  readonly #stage: Stage;
  readonly #form: ActionForm;
  readonly #buttons = new Map<string, HTMLElement>();
  #abilities: readonly Ability[] = [];
  /** The payload types that the buttons were built from. They change when the player enters another world. */
  #payloads: object | undefined;

  constructor(client: Client, stage: Stage, form: ActionForm) {
    this.#client = client;
    this.#stage = stage;
    this.#form = form;
    addEventListener("keydown", (event) => {
      if (event.metaKey || event.ctrlKey || event.altKey || event.repeat || isTyping(event)) return;
      const digit = Number(/^Digit([1-9])$/.exec(event.code)?.[1]);
      // Space presses the button that has the focus.
      const space = event.code === "Space" && !(event.target instanceof HTMLButtonElement);
      const ability = space ? this.#aimed : this.#abilities[digit - 1];
      if (!ability) return;
      // Otherwise the digit would be typed into the form that it opens.
      event.preventDefault();
      this.#use(ability);
    });
    client.onRefusal(({ action, retrySeconds }) => {
      const dedicated = action === "drop" ? element("drop") : action === usageOf(client.me) ? element("use") : null;
      (this.#buttons.get(action) ?? dedicated)?.animate({ opacity: [0.3, 1] }, Math.max(0.2, retrySeconds) * 1000);
    });
  }

  update(): void {
    const { me, status } = this.#client;
    if (me.payloads !== this.#payloads) {
      this.#payloads = me.payloads;
      this.#abilities = abilitiesOf(me);
      this.#form.close();
      this.#buttons.clear();
      element("hotbar").replaceChildren(...this.#abilities.map((ability, index) => this.#buttonFor(ability, index)));
      setText(element("aimed"), captionOf(this.#aimed?.name ?? "").toLowerCase());
    }
    for (const [name, button] of this.#buttons) button.toggleAttribute("hidden", !isOffered(me, name));
    element("hotbar").toggleAttribute("hidden", status !== "connected");
    element("aiming").toggleAttribute("hidden", !this.#clickable);
  }

  click(at: Point): void {
    const ability = this.#clickable;
    if (!ability || this.#client.status !== "connected") return;
    this.#client.me.actions[ability.name]?.({ heading: headingOfClick(this.#client, this.#stage, at) });
  }

  get #aimed(): Ability | undefined {
    return this.#abilities.find(({ aimed }) => aimed);
  }

  /** The ability that a click sends. In flight there is none, since a click thrusts. */
  get #clickable(): Ability | undefined {
    return this.#client.space.dimensions === 3 ? undefined : this.#aimed;
  }

  #use(ability: Ability): void {
    if (this.#client.status !== "connected") return;
    const { name, fields, aimed } = ability;
    if (fields.length > 0 && !aimed) this.#form.openAction(ability);
    else this.#client.me.actions[name]?.(aimed ? { heading: headingOfKey(this.#client) } : {});
  }

  #buttonFor(ability: Ability, index: number): HTMLElement {
    const { name, fields, aimed } = ability;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "panel" });
    const key = Object.assign(document.createElement("kbd"), { className: "with-keys", textContent: index + 1 });
    if (index < MAX_KEYS) button.append(key);
    button.append(captionOf(name) + (fields.length > 0 && !aimed ? "…" : ""));
    button.addEventListener("click", () => this.#use(ability));
    this.#buttons.set(name, button);
    return button;
  }
}
