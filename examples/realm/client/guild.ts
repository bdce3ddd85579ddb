// A guild's members, bank and chat history, all from the service that the hero watches.
import { GUILD_FEE, GUILD_PATTERN } from "../tables.ts";
import { bagGrid } from "./bag.ts";
import { chatField } from "./chat.ts";
import { button, type Child, field, form, goldField, h, live, liveText } from "./dom.ts";
import { coins, itemGrid } from "./items.ts";
import { attempt } from "./notices.ts";
import type { Panel } from "./panel.ts";
import type { Item, Realm } from "./realm.ts";

export function guildPanel(client: Realm): Panel {
  const guild = () => client.watched.get(client.me.state.guild)?.state;

  function founding(): Child[] {
    const title = "3 to 20 letters, digits or spaces";
    const name = field("Guild name", { maxLength: 20, pattern: GUILD_PATTERN.source, title });
    const found = () => attempt(client.me.requests.foundGuild({ name: name.value }));
    return [
      h(
        "p",
        "A guild has a chat that remembers, and a bank that every member can take from. Found one, or have a member invite you.",
      ),
      form(found, name, h("button.primary", "Found", coins(GUILD_FEE))),
    ];
  }

  function hall(): Child[] {
    const { requests } = client.me;
    const move = (verb: string, gold: number, item: string) =>
      attempt(requests[verb === "Deposit" ? "deposit" : "withdraw"]({ gold, item }));
    const moveItem = (verb: string) => (item: Item) => [button(verb, () => move(verb, 0, item.id))];
    const gold = goldField("Gold");
    return [
      h(
        "div.row",
        liveText("h2.grow", () => guild()?.name ?? ""),
        button("Leave", () => attempt(requests.leaveGuild())),
      ),
      liveText(
        "small",
        () =>
          guild()
            ?.members.map(({ name }) => name)
            .join(", ") ?? "",
      ),
      live(
        "div.history",
        () => guild()?.chat ?? [],
        (lines) => lines.toReversed().map(({ name, text }) => h("p", h("b", `${name}: `), text)),
      ),
      chatField(client, "Say to the guild", () => "guild"),
      live(
        "h3.row",
        () => guild()?.gold ?? 0,
        (sum) => [h("span.grow", "Bank"), coins(sum)],
      ),
      form((verb) => move(verb, gold.valueAsNumber, ""), gold, h("button", "Deposit"), h("button", "Withdraw")),
      itemGrid(() => guild()?.items ?? [], moveItem("Withdraw")),
      h("h3", "Your bag"),
      bagGrid(client, moveItem("Deposit")),
    ];
  }

  const render = () => [
    live(
      "div.list",
      () => client.me.state.guild,
      (id) => (id ? hall() : founding()),
    ),
  ];
  return { title: "Guild", icon: "guild", render };
}
