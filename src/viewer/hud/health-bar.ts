import { element, setText } from "./hud.ts";

const FLASH_FADE_PER_SECOND = 3;
const LOW_PART = 0.3;

/** The player's health bar. Clients are not told the maximum health, so the highest value seen so far is used. */
export class HealthBar {
  #full = 0;
  #last = -Infinity;
  #flash = 0;

  /** Shows nothing unless `health` is a number. */
  update(health: unknown, seconds: number): void {
    const known = typeof health === "number";
    // The flash fades slowly, so that steady damage does not make it flicker with each tick.
    this.#flash = known && health < this.#last ? 1 : Math.max(0, this.#flash - FLASH_FADE_PER_SECOND * seconds);
    this.#last = known ? health : -Infinity;
    element("hit").toggleAttribute("hidden", this.#flash === 0);
    element("hit").style.opacity = String(Math.min(1, this.#flash * 1.5));
    element("health").toggleAttribute("hidden", !known);
    element("destroyed").toggleAttribute("hidden", !known || health > 0);
    if (!known) return;
    this.#full = Math.max(this.#full, health);
    const part = health > 0 ? health / this.#full : 0;
    element("health").classList.toggle("low", part < LOW_PART);
    element("health").style.setProperty("--part", `${part * 100}%`);
    setText(element("health"), `Health ${Math.max(0, Math.ceil(health))}`);
  }
}
