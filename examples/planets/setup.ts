import { defineSetup } from "marchland/server";
import { game } from "./game.ts";
import { orbit } from "./orbit.ts";
import { surface } from "./surface.ts";

export const setup = defineSetup(game, {
  spaces: {
    Verdant: surface("Verdant"),
    Rime: surface("Rime"),
    Pale: surface("Pale"),
    Prism: surface("Prism"),
    Pelagia: surface("Pelagia"),
    Ochre: surface("Ochre"),
    Mire: surface("Mire"),
    Cinder: surface("Cinder"),
    Rust: surface("Rust"),
    orbit,
  },
});
