import { expect, test } from "vitest";
import { MemoryRows } from "../adapters/store/memory.ts";
import { idMint } from "../base/ids.ts";
import { TimerQueue } from "../base/timer-queue.ts";
import { defineGame, entity } from "../game/game.ts";
import { defineSetup } from "../game/setup.ts";
import { StoreClient } from "../ports/store-client.ts";
import { t } from "../schema/t.ts";
import { ShardEntity } from "./entity.ts";
import { ShardMe } from "./handlers/me.ts";
import { HandlerMonitor } from "./handlers/monitor.ts";
import { startEntity } from "./handlers/run.ts";
import { claim } from "./ownership/claim.ts";
import { Shard } from "./shard.ts";
import { deleteEntity } from "./transfer/departures.ts";

class Account extends ShardEntity {}

/** The least that a kind of shard has to provide. It has no space at all. */
class Bank extends Shard {
  createEntity = (record) => new Account(this.context.rules, record);
  createMe = (call) => new ShardMe(call);
  despawn = (account) => deleteEntity(this, account);
  isStored = () => true;
  placeOf = () => null;
  findDespawned = () => null;

  runTick(tick: number): void {
    this.beginTick(tick, tick * 50);
    for (const account of this.unstarted()) startEntity(this, account);
    this.deliverMessages();
    for (const account of this.entities.values()) this.timers.fire(account, false);
    this.endTick();
  }
}

const account = entity({
  persistent: true,
  state: { gold: t.u32(), heir: t.ref("account") },
  durable: { pay: { gold: t.u32() } },
  timers: { close: {} },
});
const game = defineGame({ entities: { account } });
const setup = defineSetup(game, { spaces: { unused: {} } });
const handlers = setup.entity("account", {
  start: (me) => me.state.heir && me.after(1, "close"),
  timers: {
    close: (me) => {
      me.send(me.state.heir, "pay", { gold: me.state.gold });
      me.despawn();
    },
  },
  messages: {
    pay: (me, { gold }) => {
      me.state.gold += gold;
    },
  },
});
const rules = { catalog: game.catalog, world: setup.world({ entities: [handlers], join: () => null }), digest: "d" };

test("a shard without a space runs timers and durable messages, is recovered from the store, and fences its last owner", () => {
  const rows = new MemoryRows();
  rows.commit([{ key: "world", expect: null, put: { indexKey: "world", version: "d", value: null } }]);
  let tick = 0;
  const timers = new TimerQueue(() => tick * 50);
  const answer = (method) => (argument, done) => timers.after(0, () => done(rows[method](argument)));
  const host = {
    now: () => tick * 50,
    steady: () => tick * 50,
    count() {},
    log() {},
    probe: { now: () => 0, register: () => 1, enter() {}, leave() {} },
    read: answer("read"),
    list: answer("list"),
    commit: answer("commit"),
  };
  const shared = {
    rules,
    host,
    timers,
    monitor: new HandlerMonitor(host),
    store: new StoreClient(host, timers),
    mint: idMint(1, () => "00000000"),
    lastSeen() {},
  };
  const banks: Bank[] = [];
  const run = (ticks: number): void => {
    for (const end = tick + ticks; tick < end; tick++) {
      timers.runDue();
      for (const bank of banks) if (bank.ownership.phase === "open") bank.runTick(tick);
    }
  };
  const open = (address: string): Bank => {
    const context = { ...shared, address };
    const create = (record) => new Bank(context, "bank", record);
    const loader = {
      prepare: (done) => done(),
      progressIndexKeys: [],
      withProgress: () => (record) => record,
      isStored: () => true,
      create,
    };
    claim(
      context,
      "bank",
      loader,
      () => false,
      (bank) => banks.push(bank),
    );
    run(5);
    return banks.at(-1)!;
  };

  const first = open("w1");
  const [heir, testator] = [shared.mint("account"), shared.mint("account")];
  for (const [id, state] of [
    [heir, { gold: 1, heir: null }],
    [testator, { gold: 5, heir }],
  ]) {
    first.spawn(first.createEntity({ id, generation: 0, hop: 0, state, timers: [], tasks: [], started: false }));
  }
  run(10);
  const second = open("w2");
  run(60);
  expect([first.ownership.phase, second.ownership.phase]).toEqual(["closed", "open"]);
  expect(rows.list(["at/bank", "post/bank"])).toMatchObject([{ value: { id: heir, state: { gold: 6 } } }]);
});
