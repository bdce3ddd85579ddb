// Invitations to a party, a guild or a trade. The invited hero keeps the only copy, so a client cannot accept one that
// was never made.
import type { Id } from "marchland";
import { DONE, refuse } from "./common.ts";
import { joinGuild } from "./guild.ts";
import { joinParty, partyKey } from "./party.ts";
import { type Hero, type Invitation, setup } from "./setup.ts";
import { TRADE_REACH } from "./tables.ts";
import { beginTrade } from "./trade.ts";

function remove({ state }: Hero, kind: Invitation["kind"], from: Id<"hero"> | null): Invitation | undefined {
  const index = state.invitations.findIndex((each) => each.kind === kind && each.from === from);
  return index < 0 ? undefined : state.invitations.splice(index, 1)[0];
}

export const invitations = setup.entity("hero", {
  rates: { invite: { times: 5, seconds: 10 } },
  requests: {
    invite: (me, { kind, to }) => {
      if (!to || to === me.id || !me.directory.get(to)) return refuse("There is no such hero online.");
      if (kind === "guild" && !me.state.guild) return refuse("You are in no guild.");
      if (kind === "trade" && me.state.trade) return refuse("You are trading already.");
      if (kind === "trade" && !me.near("hero", TRADE_REACH).some(({ id }) => id === to)) {
        return refuse("Come closer to trade.");
      }
      const key = kind === "party" ? partyKey(me) : kind === "guild" ? me.state.guildName : "";
      return me.forward(to, "invited", { kind, from: me.id, name: me.state.name, key });
    },
    invited: (me, invitation) => {
      remove(me, invitation.kind, invitation.from);
      if (me.state.invitations.length === 8) return refuse(`${me.state.name} has too many invitations.`);
      me.state.invitations.push(invitation);
      me.after(30, "forgetInvitations");
      return DONE;
    },
    accept: (me, { kind, from }) => {
      const invitation = remove(me, kind, from);
      if (!invitation) return refuse("The invitation has lapsed.");
      return { party: joinParty, guild: joinGuild, trade: beginTrade }[kind](me, invitation);
    },
    decline: (me, { kind, from }) => {
      if (remove(me, kind, from)) me.emitTo(from, "told", { text: `${me.state.name} declines.`, tone: "info" });
      return DONE;
    },
  },
  timers: { forgetInvitations: (me) => void me.state.invitations.splice(0) },
});
