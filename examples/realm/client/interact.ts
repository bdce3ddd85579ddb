// The prompt to talk to a townsperson or pull the lever.
import { REACH } from "../tables.ts";
import { button, find, h, live, onKey } from "./dom.ts";
import { closePanel, type Panel, togglePanel } from "./panel.ts";
import { near, type Realm, type Seen } from "./realm.ts";

export function showInteraction(client: Realm, panels: Record<Seen<"npc">["state"]["role"], Panel>): void {
  function nearest() {
    // The server's hero is a little behind the one that is drawn.
    const [it] = near(client, ["npc", "lever"], REACH - 0.4);
    return it?.type === "npc" ? it.state.role : it?.type;
  }
  function interact(): void {
    const it = nearest();
    if (it === "lever") client.me.actions.pull();
    else if (it) togglePanel(panels[it]);
  }
  onKey("KeyE", interact);
  const prompt = live("div#prompt", nearest, (it) => {
    for (const [role, panel] of Object.entries(panels)) if (role !== it) closePanel(panel);
    const label = it === "lever" ? "Pull the lever" : it && panels[it].title;
    return [label && button([h("kbd", "E"), label], interact, { style: "primary" })];
  });
  find("bottom").append(prompt);
}
