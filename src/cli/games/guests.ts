import type { Guest } from "../../game/setup.ts";

/** A `login` handler that lets a guest change its character's name. */
export function takeChosenName({ state }: { readonly state: { name: string } }, guest: Guest): void {
  if (guest.hasChosenName) state.name = guest.name;
}
