import { defineGame, entity, t, walk } from "marchland";
import { type Client, type ConnectOptions, connect } from "marchland/client";
import { defineSetup, type RunningWorld, type ServeOptions, serve } from "marchland/server";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "./scratch.ts";

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { said: t.list(t.u32(), 4096) },
      movement: walk({ speed: 4 }),
      actions: { say: { n: t.u32() }, leap: { x: t.f64() }, leave: {}, herd: { count: t.u32() } },
    }),
    sheep: entity({ movement: walk({ speed: 1 }) }),
  },
});
export type Player = Client<typeof game>;

const setup = defineSetup(game, { spaces: { land: {}, cellar: {} } });

/** Everyone can see which actions a hero has applied, and in what order. */
export const world = setup.world({
  join: (_user, enter) => enter("hero", { at: { space: "land", x: 100, y: 100 } }),
  entities: {
    hero: setup.entity("hero", {
      actions: {
        say: (me, { n }) => void me.state.said.push(n),
        leap: (me, { x }) => me.travel({ x, y: me.y }),
        leave: (me) => me.travel({ space: "cellar", x: 0, y: 0 }),
        herd: (me, { count }) => {
          for (let i = 0; i < count; i++) me.spawn("sheep", { at: { x: me.x + 1 + i / 10, y: me.y } });
        },
      },
    }),
    sheep: setup.entity("sheep", { start: (me) => me.move({ x: 0, y: 1 }) }),
  },
});

/** The world and its clients last as long as the running test. */
export async function serveTally(options: ServeOptions = {}): Promise<RunningWorld> {
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent", ...options });
  onTestFinished(running.close);
  return running;
}

export async function join(url: string, options: ConnectOptions = { transport: "udp" }): Promise<Player> {
  const client = await connect(game, url, { reconnectSeconds: 0, ...options });
  onTestFinished(() => client.close());
  return client;
}

export function until(holds: () => unknown): Promise<unknown> {
  return vi.waitUntil(holds, { timeout: 30_000, interval: 10 });
}

export function portOf({ url }: { readonly url: string }): number {
  return Number(new URL(url).port);
}
