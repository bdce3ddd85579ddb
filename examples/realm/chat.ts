// Chat. The server adds the speaker's name, so nobody can speak as another. A guild keeps its last lines for those who were away.
import { ONLOOKERS, tell } from "./common.ts";
import { memberOf, NO_GUILD } from "./guild.ts";
import { setup } from "./setup.ts";

const HISTORY_LINES = 50;

export const chat = setup.entity("hero", {
  rates: { say: { times: 4, seconds: 6 } },
  actions: {
    say: (me, { channel, text: raw }) => {
      const { name, guild, companions } = me.state;
      // Line breaks and changes of direction could make a line look like somebody else's.
      const text = raw.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ").trim();
      if (text === "") return;
      if (channel === "guild") return guild ? me.send(guild, "post", { by: me.id, text }) : tell(me, NO_GUILD.problem);
      const audiences = { near: [ONLOOKERS], party: [me.id, ...companions], world: ["world" as const] }[channel];
      for (const audience of audiences) me.emitTo(audience, "said", { channel, from: me.id, name, text });
    },
  },
});

export const guildChat = setup.service("guild", {
  messages: {
    post: (me, { by, text }) => {
      const { chat, members } = me.state;
      const name = memberOf(me, by)?.name;
      if (name === undefined) return members.length === 0 && me.despawn();
      if (chat.length === HISTORY_LINES) chat.shift();
      chat.push({ name, text, at: me.time });
      for (const { id } of members) me.emitTo(id, "said", { channel: "guild", from: by, name, text });
    },
  },
});
