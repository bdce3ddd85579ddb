// The title screen, where a player chooses a character or makes one.
import { type Character, connect } from "marchland/client";
import { game } from "../game.ts";
import { JOBS, MAX_CHARACTERS, NAME_PATTERN } from "../tables.ts";
import { portrait } from "./art.ts";
import { button, field, form, h } from "./dom.ts";
import type { Realm } from "./realm.ts";

type Choice = string | { name: string; options: { job: string } };

const name = field("Name", { maxLength: 16, pattern: NAME_PATTERN.source, title: "3 to 16 letters or digits" });
const jobs = Object.entries(JOBS).map(([job, row], i) =>
  h(
    "label.job",
    field(row.name, { type: "radio", name: "job", value: job, checked: i === 0 }),
    portrait(job),
    h("b", row.name),
    h("small", row.about),
  ),
);
const problem = Object.assign(h("p.problem"), { role: "alert" });
const choices = h("div.choices", "Connecting…");

function choose(characters: readonly Character[]): Promise<Choice> {
  return new Promise((resolve) => {
    const create = (): void =>
      resolve({ name: name.value, options: { job: choices.querySelector<HTMLInputElement>(":checked")!.value } });
    const play = ({ name, state }: Character): HTMLElement =>
      button([portrait(String(state.job)), h("b", name), h("small", `Level ${state.level}`)], () => resolve(name), {
        style: "row",
      });
    choices.replaceChildren(...characters.map(play));
    if (characters.length >= MAX_CHARACTERS) return;
    choices.append(
      h("h3", "A new hero"),
      h("div.jobs", ...jobs),
      form(create, name, h("button.primary", "Enter the realm")),
    );
    name.focus();
  });
}

export async function enterRealm(): Promise<Realm> {
  const screen = h("main#title", h("h1", "The Realm"), h("div.card", choices, problem));
  document.body.append(screen);
  for (;;) {
    try {
      const client = await connect(game, new URL(".", location.href), { character: choose });
      screen.remove();
      return client;
    } catch (error) {
      const { code, message } = error as Error & { code?: string };
      problem.textContent = message[0]!.toUpperCase() + message.slice(1);
      // After a name that is taken, the form comes straight back.
      if (code === "refused" && name.value) continue;
      await new Promise<void>((retry) => choices.replaceChildren(button("Try again", () => retry())));
    }
  }
}
