// Users with characters, accounts and houses. As a module it is a world for real processes.
import { defineGame, entity, service, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: {
        job: t.string(8),
        gold: t.u32().private(),
        secret: t.string(128).server(),
        diary: t.list(t.string(200)).server(),
        bag: t.map(t.list(t.map(t.u8()))).private(),
      },
      movement: walk({ speed: 8 }),
      actions: {
        write: {},
        pay: { to: t.ref("hero"), gold: t.u32() },
        visit: { house: t.string(64) },
        leave: {},
        retire: {},
        order: {},
      },
      durable: { grant: { gold: t.u32() }, pack: { bag: t.map(t.list(t.map(t.u8()))) }, curse: { by: t.string(128) } },
      messages: { poke: {} },
    }),
    chest: entity({ persistent: true, state: { gold: t.u32() }, durable: { grant: { gold: t.u32() } } }),
    moth: entity({}),
  },
  services: {
    account: service({
      state: { points: t.u32(), notes: t.list(t.string(200)) },
      durable: { earn: { points: t.u32() }, treat: { to: t.ref("hero") } },
      timers: { renew: {} },
      indexes: ["points"],
    }),
    guild: service({ state: { members: t.map(t.bool()) }, durable: { enlist: { user: t.string(128) } } }),
  },
});

const withAuth = {
  auth: async ({ token }, admin) =>
    (await admin.read(admin.service("account", token)))?.state.points === 666 ? null : { id: token },
};

export function shop(options = {}, { guests = false } = {}) {
  const setup = defineSetup(game, {
    ...(!guests && withAuth),
    tasks: {
      order: (user: string, _context, admin) => admin.player(user).then((id) => admin.send(id, "grant", { gold: 3 })),
    },
    spaces: { land: { unit: 32 }, house: { instance: ({ userId }) => userId, persistent: true } },
  });
  const earn = (me, { gold }) => (me.state.gold += gold);
  const hero = setup.entity("hero", {
    logout: (me) => me.send(me.service("account", me.userId), "earn", { points: 1 }),
    actions: {
      write: (me) => {
        me.state.secret = me.userId;
        me.state.diary.push(...Array(20).fill(me.userId.padEnd(150)));
      },
      pay: (me, { to, gold }) => {
        me.state.gold -= gold;
        me.send(to, "grant", { gold });
      },
      visit: (me, { house }) => me.travel("house", { instance: house }),
      leave: (me) => me.travelBack(),
      retire: (me) => me.despawn(),
      order: (me) => me.task("order", me.userId),
    },
    messages: {
      grant: earn,
      pack: (me, { bag }) => void Object.assign(me.state, { bag }),
      curse: () => {
        throw new Error("no curses");
      },
    },
    returned: (me, { payload }) => earn(me, payload),
  });
  const account = setup.service("account", {
    start: (me) => {
      me.state.notes.push(...Array(20).fill(me.key.padEnd(150)));
      me.after(1e6, "renew");
    },
    messages: {
      earn: (me, { points }) => (me.state.points += points),
      treat: (me, { to }) => {
        me.send(to, "grant", { gold: 9 });
        me.spawn("chest", { at: { x: 3, y: 3 } });
      },
    },
  });
  return setup.world({
    entities: [
      hero,
      account,
      setup.entity("chest", { messages: { grant: earn } }),
      setup.service("guild", { messages: { enlist: (me, { user }) => void me.state.members.set(user, true) } }),
    ],
    characters: { max: 2 },
    join: async (user, enter, admin) => {
      const { name, options } = enter.request;
      if (name === "Admin") return enter.refuse("That name is reserved.");
      const gold = guests ? 0 : ((await admin.read(admin.service("account", user.id)))?.state.points ?? 0);
      return enter("hero", {
        at: { x: 30, y: 8 },
        state: { gold, job: String(options.job ?? enter.characters.length) },
      });
    },
    populate: {
      land: (land) => land.spawn("chest", { at: { x: 5000, y: 0 } }),
      house: (house) => house.spawn("chest"),
    },
    keyedByUser: ["account", "house"],
    ...options,
  });
}

export default shop();
