import { type Client, connect } from "marchland/client";
import { createVoice } from "marchland/voice";
import { game, TEAMS } from "../game.ts";
import { startChat } from "./chat.ts";
import { Controls } from "./controls.ts";
import { find } from "./dom.ts";
import { showPanel } from "./panel.ts";
import { showPeople } from "./people.ts";
import { showProblems } from "./problems.ts";
import type { Session } from "./session.ts";
import { Tiles } from "./tiles.ts";
import { showToolbar } from "./toolbar.ts";
import { View } from "./view.ts";

/** The server defines this constant when it serves the page. */
declare const WORLD_URL: string;

const login = find<HTMLFormElement>("#login");
const submit = find<HTMLButtonElement>("#login button");
find("#login select").append(...TEAMS.map((team) => new Option(team)));

login.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(login);
  // The client calls this for each connection, so tokens can be short-lived.
  const token = async (): Promise<string> => {
    const response = await fetch("token", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  };
  submit.disabled = true;
  try {
    signIn(await connect(game, WORLD_URL, { token }));
  } catch (error) {
    showLogin((error as Error).message);
  }
});

/** The form still has the name and the team, so one press signs in again. */
function showLogin(problem: string): void {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  find("main").hidden = true;
  find("#failure").textContent = problem;
  login.hidden = submit.disabled = false;
  // Not the button: whoever is typing a chat line just now would press it, and sign out their other device.
  login.focus();
}

function signIn(client: Client<typeof game>): void {
  login.hidden = true;
  find("main").hidden = false;
  find("canvas").focus();
  // It captures and connects nothing until the user agrees, and it stops when the client closes.
  const voice = createVoice(client);
  // For use in the browser's console.
  Object.assign(window, { office: client, voice });
  const ended = new AbortController();
  const { signal } = ended;
  find("#sign-out").addEventListener("click", () => client.close(), { signal });
  client.onStatus((status, reason) => {
    if (status !== "closed") return;
    ended.abort();
    const advice = reason?.code.startsWith("wrong_") ? " Reload the page." : "";
    showLogin(reason?.code === "left" ? "" : `You were signed out: ${reason?.message}.${advice}`);
  });
  play({ client, voice, signal });
}

/** Starts the parts of the page. */
function play(session: Session): void {
  const { client, signal } = session;
  const view = new View(find("canvas"), session);
  const controls = new Controls(find("canvas"), session);
  const tiles = new Tiles(view, session);
  showPanel(session);
  showToolbar(session);
  showPeople(session);
  showProblems(session);
  startChat(session);

  requestAnimationFrame(function frame(now) {
    if (signal.aborted) return;
    client.me.move(controls.pointer ? view.towards(controls.pointer) : controls.direction());
    // Predicts the player, and interpolates everyone else.
    client.update(now);
    view.draw(now, tiles.heights);
    tiles.place();
    requestAnimationFrame(frame);
  });
}
