import { defineGame, entity, t, walk } from "marchland";
import type { Client } from "marchland/client";
import { defineSetup } from "marchland/server";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import { expect, onTestFinished, vi } from "vitest";
import { BUS_VERSION } from "../../src/protocol/cluster/packet.ts";
import type { Process } from "../../src/testing/simulator/process.ts";

export const SPEED = 8;
export const TICK_SECONDS = 0.05;
export const STEP_METRES = SPEED * TICK_SECONDS;
export const UNIT = 16;
export const VIEW_RADIUS = 20;
export const QUERY_RADIUS = 10;
export const STARTING_GOLD = 100;
export const PULSE_SECONDS = 0.5;

const beast = {
  state: {
    gold: t.u32(),
    pulses: t.u32(),
    luggage: t.map(t.list(t.f64())),
    note: t.string(40).server(),
    /** With a radius, it walks round this point for ever. */
    orbit: t.record({ x: t.f64(), y: t.f64(), radius: t.f64() }).server(),
  },
  movement: walk({ speed: SPEED }),
  messages: { ping: { n: t.u32() }, obey: { script: t.u32() } },
  timers: { pulse: { n: t.u32() } },
};
const durable = { grant: { gold: t.u32() }, curse: { gold: t.u32() } };

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: {
        name: t.string(24),
        gold: t.u32(STARTING_GOLD),
        said: t.list(t.u32(), 4096).private(),
        pin: t.string(40).private(),
        note: t.string(40).server(),
      },
      movement: walk({ speed: SPEED }),
      actions: { obey: { script: t.u32() }, say: { n: t.u32() } },
      events: { echo: { n: t.u32() }, story: { text: t.string(4096) } },
      messages: { ping: { n: t.u32() } },
      timers: { alarm: {} },
      durable,
    }),
    wolf: entity(beast),
    mule: entity({ ...beast, persistent: true, durable }),
    stone: entity({ state: { gold: t.u32() } }),
  },
});

type User = { id: string; x?: number; y?: number };

/** A token is a name, and may end in `@x,y` to say where a new character begins. */
export function userOf(token: string): User {
  const [id = "", at = "8,8"] = token.split("@");
  const [x, y] = at.split(",").map(Number);
  return { id, x, y };
}

function setupWith(auth: NonNullable<MeadowOptions["auth"]>, work: NonNullable<MeadowOptions["work"]>) {
  const space = { unit: UNIT, viewRadius: VIEW_RADIUS, queryRadius: QUERY_RADIUS };
  return defineSetup(game, {
    auth: async ({ token }) => auth(token),
    tasks: { work: async (n: number, { signal }) => work(n, signal) },
    spaces: { land: space, cave: space },
  });
}

declare const typed: ReturnType<typeof setupWith>;
type HandlersOf<K extends "hero" | "wolf" | "mule"> = Parameters<typeof typed.entity<K>>[1];
export type Hero = Parameters<NonNullable<HandlersOf<"hero">["start"]>>[0];
export type Beast = Parameters<NonNullable<HandlersOf<"mule">["start"]>>[0];
export type Player = Client<typeof game>;

export interface MeadowOptions extends SimulateOptions {
  readonly auth?: (token: string) => User | null | Promise<User | null>;
  /** Awaited before a new character is made. */
  readonly beforeJoin?: () => unknown;
  /** The body of the task `work`. */
  readonly work?: (n: number, signal: AbortSignal) => unknown;
  /** What a hero does when its timer `alarm` fires. */
  readonly onAlarm?: (me: Hero) => void;
}

/** One run of a handler, as noted outside the world, where no rollback reaches. */
export interface Call {
  readonly id: string;
  readonly handler: string;
  readonly time: number;
  readonly value: unknown;
}

/** Open ground in regions of 16 m, whose entities do what a test tells them to. It fails a test that has violations. */
export class Meadow {
  readonly sim: Simulation<typeof game>;
  readonly calls: Call[] = [];
  readonly #scripts: ((me: never) => unknown)[] = [];

  constructor({ auth = userOf, work = (n) => n, beforeJoin, onAlarm, ...options }: MeadowOptions = {}) {
    const setup = setupWith(auth, work);
    const note = ({ id, time }: { id: string; time: number }, handler: string, value?: unknown): void => {
      this.calls.push({ id, handler, time, value });
    };
    const obey = (me: unknown, { script }: { script: number }) => this.#scripts[script]!(me as never) as undefined;
    const ping = (me: Hero | Beast, { n }: { n: number }) => note(me, "ping", n);
    const tasks = { work: (me: Hero | Beast, outcome: unknown) => note(me, "work", outcome) };
    const purse = {
      grant: (me: Hero | Beast, { gold }: { gold: number }) => {
        me.state.gold += gold;
        note(me, "grant", gold);
      },
      curse: (me: Hero | Beast, { gold }: { gold: number }) => {
        me.state.gold += gold;
        throw new Error("cursed gold");
      },
    };
    const hero = setup.entity("hero", {
      login: (me) => note(me, "login"),
      logout: (me) => note(me, "logout"),
      actions: {
        obey,
        say: (me, { n }) => {
          me.state.said.push(n);
          me.emit("echo", { n });
          note(me, "say", n);
        },
      },
      messages: { ping, ...purse },
      timers: {
        alarm: (me) => {
          note(me, "alarm");
          onAlarm?.(me);
        },
      },
      tasks,
      delivered: (me, receipt) => note(me, "delivered", receipt),
      returned: (me, receipt) => {
        me.state.gold += receipt.payload.gold;
        note(me, "returned", receipt);
      },
    });
    const mule = {
      start: (me: Beast) => {
        note(me, "start");
        me.after(PULSE_SECONDS, "pulse", { n: 1 });
      },
      tick: (me: Beast) => {
        const { x, y, radius } = me.state.orbit;
        if (radius === 0) return;
        const angle = Math.atan2(me.y - y, me.x - x) + 0.5;
        const [dx, dy] = [x + radius * Math.cos(angle) - me.x, y + radius * Math.sin(angle) - me.y];
        me.move({ x: dx / Math.hypot(dx, dy), y: dy / Math.hypot(dx, dy) });
      },
      timers: {
        pulse: (me: Beast, { n }: { n: number }) => {
          me.state.pulses++;
          note(me, "pulse", n);
          me.after(PULSE_SECONDS, "pulse", { n: n + 1 });
        },
      },
      lazyTimers: ["pulse" as const],
      tasks,
      messages: { ping, obey, ...purse },
    };
    const wolf = { ...mule, messages: { ping, obey } } as never;
    const world = setup.world({
      entities: [hero, setup.entity("mule", mule), setup.entity("wolf", wolf)],
      join: async ({ id, x = 8, y = 8 }, enter) => {
        await beforeJoin?.();
        return enter("hero", { at: { space: "land", x, y }, state: { name: id } });
      },
    });
    this.sim = simulate(world, options);
    // The client reports a listener's error there and goes on, which would hide a test's own mistake.
    const reported = vi.spyOn(console, "error");
    onTestFinished(() => {
      const errors = reported.mock.calls.slice(0, 1);
      reported.mockRestore();
      expect([...this.sim.violations, ...errors]).toEqual([]);
    });
  }

  join(name: string, x = 8, y = 8): Promise<Player> {
    return this.sim.connect({ token: `${name}@${x},${y}` });
  }

  /** Has the player's entity run this as an action's handler. */
  order(player: Player, script: (me: Hero) => unknown): void {
    player.me.actions.obey({ script: this.#scripts.push(script) - 1 });
  }

  /** As `order`, and waits for what it gives. */
  async ask<T>(player: Player, script: (me: Hero) => T): Promise<T> {
    const answers: T[] = [];
    this.order(player, (me) => void answers.push(script(me)));
    await this.sim.until(() => answers.length > 0);
    return answers[0]!;
  }

  /** Has a wolf or a mule run this, by a message from the player. */
  tell(player: Player, id: string, script: (me: Beast) => unknown): void {
    const number = this.#scripts.push(script) - 1;
    this.order(player, (me) => me.send(id as Beast["id"], "obey", { script: number }));
  }

  /** Spawns one that walks round a point. Round a corner, it is handed off four times a lap. */
  orbiter(player: Player, type: "wolf" | "mule", x: number, y: number, radius = 4): Promise<Beast["id"]> {
    const options = { at: { x: x + radius, y }, state: { orbit: { x, y, radius } } };
    return this.ask(player, (me) => me.spawn(type as "mule", options));
  }

  /** What that handler was given, in order. */
  seen(id: string, handler: string): unknown[] {
    return this.calls.filter((call) => call.id === id && call.handler === handler).map(({ value }) => value);
  }

  /** Waits until a worker has the entity. */
  async find<K extends "hero" | "wolf" | "mule" | "stone">(id: string, type: K) {
    const look = () => this.sim.entities(type).find((entity) => entity.id === id);
    if (!look()) await this.sim.until(look);
    return look()!;
  }

  /** Steers a player round a point for as long as it is connected. */
  circle(player: Player, x: number, y: number, radius = 5): () => void {
    const stop = player.onFrame(steer);
    function steer(): void {
      const at = player.me.latest;
      const angle = Math.atan2(at.y - y, at.x - x) + 0.7;
      const [dx, dy] = [x + radius * Math.cos(angle) - at.x, y + radius * Math.sin(angle) - at.y];
      player.me.move({ x: dx / Math.hypot(dx, dy), y: dy / Math.hypot(dx, dy) });
    }
    steer();
    return () => {
      stop();
      player.me.move({ x: 0, y: 0 });
    };
  }

  /** Hands a worker a message, as if from the first gateway. */
  deliver(worker: Process, message: object, digest = this.sim.cluster.rules.digest): void {
    const packet = { version: BUS_VERSION, from: this.sim.cluster.gateways[0]!.address, digest, messages: [message] };
    worker.enter((member) => member.receive(packet));
  }

  /** Gives the four regions at a corner to the workers in turn. Placement alone would keep such neighbours together. */
  async scatter(x = 0, y = 0): Promise<void> {
    const { rules, workers } = this.sim.cluster;
    await this.sim.advance(0.5);
    const { grid } = rules.atlas.space("land");
    [
      [1, 1],
      [-1, 1],
      [-1, -1],
      [1, -1],
    ].forEach(([dx, dy], index) => {
      const need = { kind: "need", regions: [grid.regionAt(x + dx!, y + dy!)!.id], near: true, forwarded: true };
      this.deliver(workers[index % workers.length]!, need);
    });
    await this.sim.advance(0.5);
  }

  /** Loses, doubles and reorders packets on the bus, until what it gives is called. */
  storm(loss = 0.15): () => void {
    const { network } = this.sim.cluster;
    const calm = network.faults;
    network.faults = { loss, duplication: 0.15, jitterMs: 80, stragglers: 0.01 };
    return () => {
      network.faults = calm;
    };
  }
}

/** The numbers from 1 to `last`. */
export function upTo(last: number): number[] {
  return Array.from({ length: last }, (_, index) => index + 1);
}

/** Every change of a client's status from now on, with the name of its reason. */
export function statusesOf(client: Pick<Client, "onStatus">): string[] {
  const statuses: string[] = [];
  client.onStatus((status, reason) => statuses.push(reason ? `${status}: ${reason.code}` : status));
  return statuses;
}
