// Joins the world, and then starts Phaser.
import { type Client, ConnectError, connect } from "marchland/client";
import Phaser from "phaser";
import { game } from "../world/game.ts";
import { askName, notify, startHud } from "./hud.ts";
import { WorldScene } from "./scene.ts";

/** The world serves the built page itself. In development, Vite passes /marchland/ on to it. */
const WORLD_URL = import.meta.env.MODE === "development" ? "/marchland/" : "./";
/** After these, the next attempt may succeed. A page can be newer than its server for a moment. */
const TEMPORARY = ["unreachable", "restarting", "busy", "full", "login_timeout", "wrong_game"];

async function join(name: string): Promise<Client<typeof game>> {
  notify("Connecting…");
  for (;;) {
    try {
      return await connect(game, WORLD_URL, { name });
    } catch (error) {
      notify(`Cannot join: ${(error as Error).message}`, { offersReload: true });
      if (!(error instanceof ConnectError && TEMPORARY.includes(error.code))) throw error;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

const client = await join(await askName());
startHud(client);

new Phaser.Game({
  scene: new WorldScene(client),
  scale: { parent: "game", mode: Phaser.Scale.RESIZE },
  backgroundColor: "#27433a",
  pixelArt: true,
});
