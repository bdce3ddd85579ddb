import type { Client } from "../../client/index.ts";
import { guarded } from "../../client/listeners.ts";
import { fullHealthOf } from "../conventions/conventions.ts";
import { element, setText } from "./hud.ts";

const FLASH_FADE_PER_SECOND = 3;
const LOW_PART = 0.3;

/** The player's health bar. The highest health that a character has had is kept in the browser, for a reload. */
export class HealthBar {
  readonly #client: Client;
  /** The storage key of the character that `#highest` and `#last` belong to. */
  #key = "";
  #highest = 0;
  #last = -Infinity;
  #flash = 0;

  constructor(client: Client) {
    this.#client = client;
  }

  /** Shows nothing unless the player's `health` is a number. */
  update(seconds: number): void {
    const { me, url } = this.#client;
    const { health } = me.state;
    const known = typeof health === "number";
    if (known) this.#remember(`marchland health ${url} ${me.id}`, health);
    // The flash fades slowly, so that steady damage does not make it flicker with each tick.
    this.#flash = known && health < this.#last ? 1 : Math.max(0, this.#flash - FLASH_FADE_PER_SECOND * seconds);
    this.#last = known ? health : -Infinity;
    element("hit").toggleAttribute("hidden", this.#flash === 0);
    element("hit").style.opacity = String(Math.min(1, this.#flash * 1.5));
    element("health").toggleAttribute("hidden", !known);
    element("destroyed").toggleAttribute("hidden", !known || health > 0);
    if (!known) return;
    const part = health > 0 ? health / fullHealthOf(this.#client, me, this.#highest) : 0;
    element("health").classList.toggle("low", part < LOW_PART);
    element("health").style.setProperty("--part", `${part * 100}%`);
    setText(element("health"), `Health ${Math.max(0, Math.ceil(health))}`);
  }

  #remember(key: string, health: number): void {
    if (key !== this.#key) {
      this.#key = key;
      this.#highest = Number(guarded(() => localStorage.getItem(key))) || 0;
      this.#last = -Infinity;
    }
    if (health <= this.#highest) return;
    this.#highest = health;
    guarded(() => localStorage.setItem(key, String(health)));
  }
}
