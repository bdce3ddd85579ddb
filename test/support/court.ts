import { defineGame, entity, t, walk } from "marchland";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, simulate } from "marchland/testing";
import { expect, onTestFinished } from "vitest";
import type { Client, ConnectOptions } from "../../src/client/index.ts";
import { box } from "./yard.ts";

const said = { text: t.string(40) };
const game = defineGame({
  entities: {
    spy: entity({
      player: true,
      state: { team: t.string(8), hidden: t.bool(), lantern: t.f32().private(), shouts: t.u32() },
      movement: walk({ speed: 10 }),
      actions: { run: { job: t.u32() }, shout: {} },
      events: { said },
    }),
    ghost: entity({ player: true, events: { boo: {}, said } }),
    crier: entity({ state: { count: t.u32() }, movement: walk({ speed: 30 }) }),
  },
});

type Spy = Me<{ game: typeof game; space: "land" | "moon"; tasks: Record<never, never> }, "spy">;
export const KEY = "the key to the court's window";

/** A simulated world of spies, who hide from other teams, begin at (2, 8), and can be given code to run. */
export function court(options: SimulateOptions = {}) {
  const sizes = { unit: 16, viewRadius: 30, queryRadius: 8 };
  const setup = defineSetup(game, {
    auth: ({ token }) => (token.startsWith("expired") ? null : { id: token.split(" ")[0]! }),
    spaces: {
      land: {
        ...sizes,
        zones: [0, 100].map((x) => ({ name: "hall", shape: box(x + 10, x + 40) })),
        markers: [{ name: "well", x: 2, y: 8 }],
        portalKeys: [{ key: KEY, marker: "well" }],
      },
      moon: {
        ...sizes,
        portals: [
          { name: "glass", x: 0, y: 0, to: "land#well" },
          { name: "abroad", x: 0, y: 1000, to: "http://world.test/", key: KEY },
        ],
      },
    },
  });
  const jobs: ((me: Spy) => unknown)[] = [];
  const spy = setup.entity("spy", {
    actions: { run: (me, { job }) => void jobs[job]!(me), shout: (me) => me.state.shouts++ },
    rates: { shout: { times: 3, seconds: 6 } },
    visible: ({ state, distance }, viewer) => {
      if (state.team === "broken") throw new Error("no such team");
      return (
        !state.hidden ||
        (viewer?.type === "spy" && (viewer.state.team === state.team || distance < viewer.state.lantern))
      );
    },
  });
  const crier = setup.entity("crier", {
    start: (me) => me.move({ x: 1, y: 0.9 }),
    tick: (me) =>
      me.state.count < 100 &&
      me.emitTo(me.state.count % 2 ? "space" : "world", "said", { text: `${me.state.count++}` }),
  });
  const at = { space: "land", x: 2, y: 8 } as const;
  const world = setup.world({
    entities: [spy, crier],
    join: ({ id }, enter) => (id === "ghost" ? enter("ghost", { at }) : enter("spy", { at, state: { team: id } })),
  });
  const sim = simulate(world, { workers: 3, gateways: 2, ...options });
  onTestFinished(() => expect(sim.violations).toEqual([]));
  const run = async ({ me }: Client<typeof game>, job: (me: Spy) => unknown, seconds = 1): Promise<void> => {
    if (me.type === "spy") me.actions.run({ job: jobs.push(job) - 1 });
    await sim.advance(seconds);
  };
  const join = async (token: ConnectOptions["token"], place?: Parameters<Spy["travel"]>[0]) => {
    const client = await sim.connect({ token });
    const heard: string[] = [];
    client.onEvent("said", ({ text }) => heard.push(text));
    if (place) await run(client, (me) => me.travel(place));
    return Object.assign(client, { heard, spy: client.me as Extract<typeof client.me, { type: "spy" }> });
  };
  return {
    sim,
    join,
    run,
    errors: () => sim.logs.filter(({ level }) => level === "error").map(({ message }) => message),
  };
}
