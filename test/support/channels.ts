import { defineGame, entity, service, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { type SimulateOptions, simulate } from "../../src/testing/index.ts";

const id = t.string(200);

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { health: t.u8(100), shy: t.bool(), pass: t.bool().private(), note: t.string(16, "SERVER").server() },
      movement: walk({ speed: 8 }),
      actions: {
        watch: { id },
        unwatch: { id },
        watchAndFail: { id },
        watchMany: { count: t.u8() },
        order: { id, what: t.string(40) },
        hurt: {},
        toggle: { field: t.enum(["shy", "pass"]) },
        leave: { x: t.f64() },
      },
      events: { whisper: { text: t.string(40) } },
    }),
    statue: entity({
      persistent: true,
      state: { chips: t.list(t.f64(), 1000) },
      messages: { order: { what: t.string(40) } },
    }),
    moth: entity({ state: { flaps: t.u8() }, messages: { order: { what: t.string(40) } } }),
  },
  services: {
    channel: service({
      state: {
        lines: t.list(t.string(40), 5000),
        locked: t.bool(),
        owner: t.string(16, "PRIVATE").private(),
        key: t.string(16, "SERVER").server(),
      },
      messages: { order: { what: t.string(40), by: t.ref("hero") } },
      events: { said: { text: t.string(40) } },
    }),
  },
});

export const LOBBY = "channel.@lobby";

/** Chat channels, and things far away to watch. `ticks` counts the ticks of the statue. */
function channelWorld() {
  const ticks = { statue: 0 };
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: { land: { unit: 32, viewRadius: 10 }, moon: { unit: 32, viewRadius: 10 } },
  });
  const hero = setup.entity("hero", {
    actions: {
      watch: (me, { id }) => me.watch(id),
      unwatch: (me, { id }) => me.unwatch(id),
      watchAndFail: (me, { id }) => {
        me.watch(id);
        throw new Error("no entry");
      },
      watchMany: (me, { count }) => {
        for (let key = 0; key < count; key++) me.watch(me.service("channel", String(key)));
      },
      order: (me, { id, what }) => me.send(id, "order", id.startsWith("channel") ? { what, by: me.id } : { what }),
      hurt: (me) => void me.state.health--,
      toggle: ({ state }, { field }) => {
        state[field] = !state[field];
      },
      leave: (me, { x }) => me.travel({ space: "moon", x, y: 1 }),
    },
    visible: ({ state, distance }) => !state.shy || distance < 1000,
  });
  const channel = setup.service("channel", {
    messages: {
      order: (me, { what, by }) => {
        if (what === "fill") for (let line = 0; line < 2000; line++) me.state.lines.push(`line number ${line}`);
        else if (what === "lock") me.state.locked = !me.state.locked;
        else if (what === "reply") me.emitTo(by, "whisper", { text: what });
        else if (what === "announce") me.emitTo("world", "said", { text: what });
        else if (what === "misaddress") me.emitTo("space", "said", { text: what });
        else if (what === "misname") me.emit("whisper", { text: what });
        else if (what === "close") me.despawn();
        else me.state.lines.push(what);
        if (!["reply", "announce", "fill"].includes(what)) me.emit("said", { text: what });
      },
    },
    visible: ({ state }, viewer) => !state.locked || viewer?.state.pass === true,
  });
  const statue = setup.entity("statue", {
    tick: () => void ticks.statue++,
    messages: { order: (me, { what }) => (what === "close" ? me.despawn() : me.state.chips.push(1)) },
  });
  const moth = setup.entity("moth", {
    messages: { order: (me, { what }) => (what === "close" ? me.despawn() : void me.state.flaps++) },
  });
  const world = setup.world({
    entities: [hero, channel, statue, moth],
    join: (_, enter) => enter("hero", { at: { space: "land", x: 1, y: 1 } }),
    populate: {
      moon: (moon) => {
        const at = { x: 5000, y: 5000 };
        moon.spawn("statue", { at, state: { chips: Array(500).fill(0.5) } });
        moon.spawn("moth", { at });
      },
    },
  });
  return { world, ticks };
}

export function channels(options: SimulateOptions = {}) {
  const { world, ticks } = channelWorld();
  const sim = simulate(world, { workers: 2, gateways: 2, ...options });
  const rows = () => [...sim.cluster.storage.rows.peekAll()];
  return {
    sim,
    ticks,
    rows,
    idOf: (type: string): string => rows().find(({ key }) => key.startsWith(`entity/${type}.`))!.value.id,
    watchesOf: ({ me }): string[] => (sim.cluster.recoverable(me.id)!.player!.watches ?? []).map(({ id }) => id),
    /** Logs in, and waits until the client has these. `heard` gets its events, and `calls` what its listeners are told. */
    async join(token: string, ...targets: string[]) {
      const client = await sim.connect({ token });
      const [heard, calls]: [string[], string[]] = [[], []];
      client.onEvent("said", ({ text }, sender) => heard.push(`${sender}: ${text}`));
      client.onEvent("whisper", ({ text }, sender) => heard.push(`${sender} whispers ${text}`));
      client.eachWatched("*", ({ type }) => {
        calls.push(`+${type}`);
        return () => calls.push(`-${type}`);
      });
      for (const id of targets) client.me.actions.watch({ id });
      await sim.until(() => targets.every((id) => client.watched.has(id)));
      const say = (what: string, id = LOBBY): void => client.me.actions.order({ id, what });
      return { client, me: client.me, heard, calls, say, state: (id = LOBBY) => client.watched.get(id)?.state };
    },
  };
}
