import { type Client, connect } from "marchland/client";
import { game, TEAMS } from "../game.ts";
import { find, showPanel } from "./panel.ts";
import { View } from "./view.ts";

/** The server defines this constant when it serves the page. */
declare const WORLD_URL: string;

const login = find<HTMLFormElement>("#login");
find("select").append(...TEAMS.map((team) => new Option(team)));

login.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(login);
  const button = find<HTMLButtonElement>("button");
  // The client calls this for each connection, so tokens can be short-lived.
  const token = async (): Promise<string> => {
    const response = await fetch("token", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  };
  button.disabled = true;
  try {
    play(await connect(game, WORLD_URL, { token }));
  } catch (error) {
    find("#failure").textContent = (error as Error).message;
    button.disabled = false;
  }
});

function play(client: Client<typeof game>): void {
  login.hidden = true;
  find("main").hidden = false;
  // For use in the browser's console.
  Object.assign(window, { office: client });
  const canvas = find<HTMLCanvasElement>("canvas");
  const view = new View(canvas, client);
  showPanel(client);

  const held = new Set<string>();
  const axis = (less: string[], more: string[]): number =>
    Number(more.some((code) => held.has(code))) - Number(less.some((code) => held.has(code)));
  addEventListener("keydown", ({ code, target }) => target instanceof HTMLInputElement || held.add(code));
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => {
    held.clear();
    // Stop now, since a hidden tab draws no more frames.
    client.me.move({ x: 0, y: 0 });
  });
  let pointer: PointerEvent | null = null;
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointerleave"] as const) {
    canvas.addEventListener(type, (event) => {
      pointer = event.buttons === 1 && type !== "pointerleave" ? event : null;
    });
  }

  requestAnimationFrame(function frame(now) {
    const x = axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]);
    const y = axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]);
    client.me.move(pointer ? view.towards(pointer) : { x, y });
    // Predicts the player, and interpolates everyone else.
    client.update(now);
    view.draw(now);
    requestAnimationFrame(frame);
  });
}
