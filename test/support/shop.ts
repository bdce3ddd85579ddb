import { defineGame, entity, request, service, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { type SimulateOptions, simulate } from "../../src/testing/index.ts";

const sold = { sold: t.bool() };
const count = { count: t.u8() };
/** `path` has the ids that the request is forwarded to, and `trick` says how the last handler misbehaves. */
const relay = request({ path: t.list(t.string(40)), trick: t.string(16) }, count);
const relaying = { requests: { relay }, state: { count: t.u8(), passed: t.u8() } };

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { ...relaying.state, name: t.string(24), gold: t.u32(100).private(), items: t.u32() },
      movement: walk({ speed: 6 }),
      actions: { earn: {}, ask: { path: t.list(t.string(40)), trick: t.string(16), times: t.u16() } },
      events: { earned: {} },
      requests: {
        secret: request({}, { gold: t.u32() }).server(),
        buy: request({ price: t.u32() }, { result: t.enum(["ok", "poor"]) }),
        look: request({}, { purse: t.map(t.u32()) }),
        pry: request({ of: t.ref("hero") }, { gold: t.u32() }),
        isFree: request({ name: t.string(24) }, { free: t.bool() }),
        rename: request({ name: t.string(24) }, { free: t.bool() }),
        order: request({ shop: t.string(8) }, sold),
        shout: request({}),
        relay,
      },
      asks: { claim: { name: t.string(24) }, relay: { note: t.string(16) } },
    }),
    clerk: entity({ persistent: true, ...relaying, movement: walk({ speed: 6 }) }),
    ghost: entity(relaying),
  },
  services: {
    name: service({
      state: { owner: t.ref("hero"), starts: t.u8() },
      timers: { expire: {} },
      requests: { isFree: request({}, { free: t.bool() }), claim: request({ by: t.ref("hero") }, { free: t.bool() }) },
    }),
    shop: service({ state: { ...relaying.state, sales: t.u32() }, requests: { sell: request({}, sold), relay } }),
  },
});

function shopWorld() {
  /** Every outcome that an `answers.relay` handler has got, and every run of the last handler of a relay. */
  const heard: { by: string; note?: string; count?: number; error?: string }[] = [];
  const runs: string[] = [];
  const setup = defineSetup(game, { spaces: { land: { unit: 16 } } });
  const onRelay = (me, { path: [next, ...path], trick }) => {
    if (next !== undefined) {
      const context = me.type === "hero" ? { note: "forwarded" } : {};
      if (trick === "mismatch") return me.forward(me.service("shop", "a"), "sell");
      const forwarded = me.forward(next === "null" ? null : next, "relay", { path, trick }, context);
      if (trick === "vanish" && me.type !== "hero") me.despawn();
      return trick === "both" ? { count: 0 } : forwarded;
    }
    runs.push(me.id);
    me.state.count++;
    if (trick === "throw") throw new Error("the password is swordfish");
    if (trick === "async") return Promise.resolve({ count: 1 });
    if (trick === "nothing") return undefined;
    return { count: trick === "misfit" ? 256 : me.state.count };
  };
  const onAnswer = (me, { value, error, context }) => {
    me.state.passed++;
    heard.push({ by: me.type, ...context, ...value, ...(error && { error }) });
  };
  const relays = { requests: { relay: onRelay }, answers: { relay: onAnswer } };
  const hero = setup.entity("hero", {
    actions: {
      earn: (me) => {
        me.state.gold += 10;
        me.emit("earned");
      },
      ask: (me, { path: [to, ...path], trick, times }) => {
        for (let n = 0; n < (times || 1); n++) me.ask(to, "relay", { path, trick }, { note: `asked ${n}` });
      },
    },
    rates: { shout: { times: 1, seconds: 5 } },
    requests: {
      secret: (me) => ({ gold: me.state.gold }),
      buy: (me, { price }) => {
        if (price > me.state.gold) return { result: "poor" };
        me.state.gold -= price;
        return { result: "ok" };
      },
      look: (me) => ({ purse: new Map([["gold", me.state.gold]]) }),
      pry: (me, { of }) => me.forward(of, "secret"),
      isFree: (me, { name }) => me.forward(me.service("name", name), "isFree"),
      rename: (me, { name }) => me.forward(me.service("name", name), "claim", { by: me.id }, { name }),
      order: (me, { shop }) => {
        if (me.state.gold < 1) return { sold: false };
        me.state.gold--;
        return me.forward(me.service("shop", shop), "sell");
      },
      shout: () => {},
      relay: onRelay,
    },
    answers: {
      claim: (me, { value, context }) => {
        if (value?.free) me.state.name = context.name;
      },
      sell: (me, { value }) => {
        if (value?.sold) me.state.items++;
        else me.state.gold++;
      },
      relay: onAnswer,
    },
  });
  const name = setup.service("name", {
    start: (me) => {
      me.state.starts++;
      me.after(1e6, "expire");
    },
    requests: {
      isFree: (me) => ({ free: me.state.owner === null && me.state.starts === 1 }),
      claim: (me, { by }) => {
        me.state.owner ??= by;
        return { free: me.state.owner === by };
      },
    },
  });
  const shop = setup.service("shop", {
    answers: relays.answers,
    requests: {
      relay: onRelay,
      sell: (me) => {
        if (me.random() < 0.2) return { sold: false };
        me.state.sales++;
        return { sold: true };
      },
    },
  });
  const world = setup.world({
    entities: [hero, name, shop, setup.entity("clerk", relays), setup.entity("ghost", relays)],
    join: (_, enter) => enter("hero", { at: { x: 14, y: 8 } }),
    populate: {
      land: (land) => {
        land.spawn("clerk", { at: { x: 20, y: 8 } });
        land.spawn("ghost", { at: { x: 14, y: 20 } });
      },
    },
  });
  return { world, heard, runs };
}

/** A running shop with one client. The clerk and the ghost are each over a border from its hero. */
export async function shop(options: SimulateOptions = {}) {
  const { world, ...logs } = shopWorld();
  const sim = simulate(world, { workers: 2, ...options });
  const client = await sim.connect();
  await sim.until(() => client.entities.size === 3);
  await sim.advance(1);
  const [clerk, ghost] = ["clerk", "ghost"].map((type) => sim.entities(type)[0]!.id);
  /** Gives the answer, or the code of the error. */
  const settle = async (promise: Promise<unknown>, seconds = 20): Promise<unknown> => {
    let result: unknown;
    void outcomeOf(promise).then((outcome) => {
      result = outcome;
    });
    await sim.until(() => result, seconds);
    return result;
  };
  const stored = (id: string) => sim.cluster.storage.rows.peek(`entity/${id}`)?.value.state;
  const rows = (pattern: RegExp) => [...sim.cluster.storage.rows.peekAll()].filter(({ key }) => pattern.test(key));
  return { sim, client, me: client.me, clerk: clerk!, ghost: ghost!, settle, stored, rows, ...logs };
}

export const outcomeOf = (promise: Promise<unknown>): Promise<unknown> => promise.catch((error) => error.code ?? error);
