// A guild is a service whose key is its name in lower case, so names are unique. Its members watch it.
import type { Id } from "marchland";
import { DONE, refuse } from "./common.ts";
import { makeGold, spendGold } from "./ledger.ts";
import { type Hero, type Invitation, type Service, setup } from "./setup.ts";
import { GUILD_FEE, GUILD_PATTERN, GUILD_SIZE } from "./tables.ts";

export const NO_GUILD = refuse("You are in no guild.");
const HAS_GUILD = refuse("Leave your guild first.");
// Requests may overtake each other, so a hero changes its membership with one at a time.
const BUSY = refuse("Wait for the guild's answer.");

export const memberOf = (me: Service<"guild">, hero: Id<"hero"> | null) =>
  me.state.members.find(({ id }) => id === hero);
const guildNamed = (me: Hero, name: string) => me.service("guild", name.toLowerCase());
const asMember = ({ id, state }: Hero) => ({ id, name: state.name });

export function joinGuild(me: Hero, { from, key: name }: Invitation) {
  if (me.state.guild) return HAS_GUILD;
  if (me.state.awaitsGuild) return BUSY;
  me.state.awaitsGuild = true;
  return me.forward(guildNamed(me, name), "enrol", { by: asMember(me), inviter: from }, { name });
}

/** Takes the guild's answer to a change of membership, and returns whether it has agreed. */
function settle(me: Hero, answer: { problem: string } | undefined, name: string): boolean {
  me.state.awaitsGuild = false;
  if (answer?.problem !== "") return false;
  me.unwatch(me.state.guild);
  me.state.guild = name ? guildNamed(me, name) : null;
  me.state.guildName = name;
  me.watch(me.state.guild);
  return true;
}

export const guildMember = setup.entity("hero", {
  requests: {
    foundGuild: (me, { name }) => {
      if (me.state.guild) return HAS_GUILD;
      if (me.state.awaitsGuild) return BUSY;
      if (!GUILD_PATTERN.test(name)) return refuse("A guild's name has 3 to 20 letters, digits or spaces.");
      if (me.state.gold < GUILD_FEE) return refuse(`A guild costs ${GUILD_FEE} gold.`);
      // It pays first, or it could spend the same gold while it waits.
      spendGold(me, GUILD_FEE);
      me.state.awaitsGuild = true;
      return me.forward(guildNamed(me, name), "found", { by: asMember(me), name }, { name });
    },
    leaveGuild: (me) => {
      if (!me.state.guild) return NO_GUILD;
      if (me.state.awaitsGuild) return BUSY;
      me.state.awaitsGuild = true;
      return me.forward(me.state.guild, "quit", { by: me.id });
    },
  },
  answers: {
    found: (me, { value, context }) => {
      if (!settle(me, value, context.name)) makeGold(me, GUILD_FEE);
    },
    enrol: (me, { value, context }) => settle(me, value, context.name),
    quit: (me, { value }) => settle(me, value, ""),
  },
});

export const guild = setup.service("guild", {
  requests: {
    found: (me, { by, name }) => {
      if (me.state.members.length > 0) return refuse("That name is taken.");
      me.state.name = name;
      me.daily("04:00", "rollCall");
      me.state.members.push(by);
      return DONE;
    },
    enrol: (me, { by, inviter }) => {
      if (!memberOf(me, inviter)) return refuse("Whoever invited you has left the guild.");
      if (me.state.members.length === GUILD_SIZE) return refuse("The guild is full.");
      me.state.members.push(by);
      return DONE;
    },
    quit: (me, { by }) => {
      const { members, gold, items } = me.state;
      const others = members.filter(({ id }) => id !== by);
      if (others.length > 0) me.state.members = others;
      else if (gold > 0 || items.length > 0) return refuse("The last member must empty the bank first.");
      else me.despawn();
      return DONE;
    },
  },
  // A hero whose user is erased cannot quit, and would keep its place and the guild's name for ever.
  timers: {
    rollCall: (me) =>
      me.task(
        "erasedAmong",
        me.state.members.map(({ id }) => id!),
      ),
  },
  tasks: {
    erasedAmong: (me, outcome) => {
      if (!outcome.ok) return;
      me.state.members = me.state.members.filter(({ id }) => !outcome.value.includes(id!));
      // The bank goes with its last owner, as that hero's bag has.
      if (me.state.members.length === 0) me.despawn();
    },
  },
});
