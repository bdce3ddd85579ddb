import { button, find, h, live } from "./dom.ts";
import { attempt } from "./notices.ts";
import type { Realm } from "./realm.ts";

const WISHES = { party: "invites you to a party", guild: "invites you to a guild", trade: "wants to trade" };

export function showInvitations(client: Realm): void {
  const cards = live(
    "div#invitations",
    () => client.me.state.invitations.slice(0, 2),
    (invitations) =>
      invitations.map(({ kind, from, name }) =>
        h(
          "div.card.row",
          h("span.grow", `${name} ${WISHES[kind]}`),
          button("Accept", () => attempt(client.me.requests.accept({ kind, from })), { style: "primary" }),
          button("Decline", () => attempt(client.me.requests.decline({ kind, from }))),
        ),
      ),
  );
  find("notices").prepend(cards);
}
