// Parties. A service keeps the list of members, and each member watches the others, so its client has their health
// wherever they are.
import type { Id } from "marchland";
import { DONE, newKey, refuse, tell } from "./common.ts";
import { type Hero, type Invitation, type Service, setup } from "./setup.ts";
import { PARTY_SIZE } from "./tables.ts";

type Member = Id<"hero"> | null;

function setCompanions(me: Hero, members: Member[]): void {
  const others = members.filter((id) => id !== me.id);
  for (const id of me.state.companions) if (!others.includes(id)) me.unwatch(id);
  for (const id of others) me.watch(id);
  me.state.companions = others;
}

function setParty(me: Hero, key: string): void {
  me.state.party = key ? me.service("party", key) : null;
  me.state.partyKey = key;
  me.state.partyVersion = 0;
  setCompanions(me, []);
}

/** The key of the hero's party, which is formed if there is none. */
export function partyKey(me: Hero): string {
  if (!me.state.party) {
    setParty(me, newKey(me));
    me.send(me.state.party, "form", { by: me.id });
  }
  return me.state.partyKey;
}

export function joinParty(me: Hero, { from, key }: Invitation) {
  if (key === me.state.partyKey) return DONE;
  if (me.state.party) me.send(me.state.party, "leave", { by: me.id });
  setParty(me, key);
  me.send(me.state.party, "join", { by: me.id, inviter: from });
  return DONE;
}

export const partyMember = setup.entity("hero", {
  login: (me) => (me.state.online = true),
  logout: (me) => (me.state.online = false),
  requests: {
    leaveParty: (me) => {
      if (!me.state.party) return refuse("You are in no party.");
      me.send(me.state.party, "leave", { by: me.id });
      setParty(me, "");
      return DONE;
    },
  },
  messages: {
    // Durable messages may overtake each other. The version drops an old list, and a party that lists a hero who has left is told again.
    partyChanged: (me, { party, version, members }) => {
      const isListed = members.includes(me.id);
      if (party !== me.state.party) return isListed && me.send(party, "leave", { by: me.id });
      if (version <= me.state.partyVersion && members.length > 0) return;
      me.state.partyVersion = version;
      if (isListed) return setCompanions(me, members);
      setParty(me, "");
      tell(me, "That party is full, or has broken up.");
    },
  },
});

/** Tells the members, and any hero who is none but waits for an answer. */
function announce(me: Service<"party">, ...others: Member[]): void {
  const { members } = me.state;
  const version = ++me.state.version;
  for (const id of new Set([...members, ...others])) me.send(id, "partyChanged", { party: me.id, version, members });
  if (members.length === 0) me.despawn();
}

export const party = setup.service("party", {
  messages: {
    form: (me, { by }) => {
      me.state.members = [by];
      announce(me, by);
    },
    join: (me, { by, inviter }) => {
      const { members } = me.state;
      if (members.includes(inviter) && !members.includes(by) && members.length < PARTY_SIZE) members.push(by);
      announce(me, by);
    },
    leave: (me, { by }) => {
      me.state.members = me.state.members.filter((id) => id !== by);
      announce(me, by);
    },
  },
  // The member's user has been erased.
  returned: (me, { to }) => {
    me.state.members = me.state.members.filter((id) => id !== to);
    announce(me);
  },
});
