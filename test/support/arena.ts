import { defineGame, entity, type Movement, movement, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { type SimulateOptions, simulate } from "marchland/testing";
import { vi } from "vitest";
import type { ConnectOptions } from "../../src/client/types.ts";

const FRAME_SECONDS = 0.016;
const FAR_AWAY = { roundTripMs: 150, jitterMs: 20, workers: 3 };

const dashState = {
  stamina: t.f32(100).predicted().private(),
  dashTicks: t.u8().predicted(),
  cooldown: t.f32().predicted().private(),
  dashes: t.u16().predicted(),
  presses: t.u16().predicted(),
};

/** A dash covers 4 m in 0.2 s, costs 40 stamina, and has a cooldown of 0.5 s. Stamina comes back at 20 a second. */
export const dashing = movement({
  input: { x: t.f32(), y: t.f32(), dash: t.bool(), fail: t.bool() },
  state: dashState,
  radius: 0.4,
  step(body, { x, y, dash, fail }, { dt, slide, state }) {
    state.cooldown = Math.max(0, state.cooldown - dt);
    state.stamina = fail ? Number.NaN : Math.min(100, state.stamina + 20 * dt);
    if (dash) state.presses++;
    if (dash && state.cooldown === 0 && state.stamina >= 40) {
      Object.assign(state, { dashTicks: 4, cooldown: 0.5, stamina: state.stamina - 40, dashes: state.dashes + 1 });
    }
    const speed = state.dashTicks > 0 ? 20 : 6;
    state.dashTicks = Math.max(0, state.dashTicks - 1);
    slide(body, x * speed * dt, y * speed * dt, 0.4);
  },
});

export const walking = walk({ speed: 6, speedScale: "pace" });

interface ArenaOptions extends SimulateOptions {
  readonly space?: object;
  readonly start?: { at?: { x: number; y: number } };
  /** Whether the client is given the game. */
  readonly hasGame?: boolean;
  readonly cart?: Movement;
  readonly connect?: ConnectOptions;
}

/** One hero 150 ms from its server, in regions that are 16 m wide. */
export async function arena(moves: Movement, given: ArenaOptions = {}) {
  const { space, cart = walking, connect, start = { at: { x: 1, y: 8 } }, hasGame = true, ...options } = given;
  const state = { pace: t.f32(1).predicted(), ...dashState };
  const hit = { pace: t.f32(1), x: t.f32(), y: t.f32(), z: t.f32(), seconds: t.f32() };
  const game = defineGame({
    entities: {
      hero: entity({
        player: true,
        state,
        movement: moves,
        actions: { hit, wave: {}, drive: {}, board: {}, alight: {}, misuse: { how: t.u8() }, volley: {}, home: {} },
      }),
      cart: entity({ state, movement: cart, messages: { hit } }),
    },
  });
  const setup = defineSetup(game, { spaces: { land: { unit: 16, viewRadius: 30, queryRadius: 8, ...space } } });
  const strike = (me, { pace, x, y, z = 0, seconds }): void => {
    me.state.pace = pace;
    if (x || y || z) me.push({ x, y, z }, seconds);
  };
  const misuses = [
    (me) => me.push({ x: Number.NaN, y: 0 }, 1),
    (me) => me.push({ x: 1, y: Infinity }, 1),
    (me) => me.push({ x: 1, y: 0 }, Number.NaN),
    (me) => me.push({ x: 1, y: 0 }, -1),
    (me) => me.press("x"),
    (me) => Object.assign(me.state, { pace: Infinity }),
  ];
  const hero = setup.entity("hero", {
    actions: {
      hit: (me, payload) =>
        me.vehicle ? me.send(me.vehicle as never, "hit" as never, payload as never) : strike(me, payload),
      wave: () => {},
      drive: (me) => me.ride(me.spawn("cart"), { steer: true, offset: { x: 1, y: 0.5, z: 1 } }),
      board: (me) => me.ride(me.nearest("cart", 8)!.id, { offset: { x: -1 } }),
      alight: (me) => me.dismount(),
      home: (me) => me.travel({ x: 1, y: 8 }),
      volley: (me) => {
        for (let count = 1; count <= 20; count++) me.push({ x: 1 }, count / 10);
      },
      misuse: (me, { how }) => {
        strike(me, { pace: 2, x: 1, y: 0, seconds: 0 });
        misuses[how]!(me);
      },
    },
  });
  const world = setup.world({
    entities: [hero, setup.entity("cart", { messages: { hit: strike } })],
    join: (_, enter) => enter("hero", start),
  });
  const sim = simulate(world, { ...FAR_AWAY, ...options });
  const spy = hasGame ? null : vi.spyOn(sim.cluster.rules.world, "game", "get").mockReturnValueOnce(null as never);
  const joined = sim.connect(connect);
  spy?.mockRestore();
  const client = await joined;
  const me = client.me as typeof client.me & { press(button: string): void };
  /** Draws for this long. Gives each frame's position and velocity, and the correction that was then the latest. */
  const draw = async (seconds: number, each = (): unknown => {}) => {
    const frames: Record<"x" | "y" | "z" | "vx" | "vy" | "correction", number>[] = [];
    while (frames.length < seconds / FRAME_SECONDS) {
      const { x, y } = me;
      await sim.advance(FRAME_SECONDS);
      client.update();
      const [vx, vy] = [(me.x - x) / FRAME_SECONDS, (me.y - y) / FRAME_SECONDS];
      frames.push({ x: me.x, y: me.y, z: me.z, vx, vy, correction: client.stats.correctionMetres });
      each();
    }
    return frames;
  };
  await draw(1.5);
  const onServer = () => sim.entities("hero").find(({ id }) => id === me.id)!;
  const strikeMe = (changes: Partial<Record<keyof typeof hit, number>>) =>
    me.actions.hit({ pace: 1, x: 0, y: 0, z: 0, seconds: 0, ...changes });
  return { sim, client, me, draw, onServer, hit: strikeMe };
}

export function rangeOf<Key extends string>(frames: readonly Record<Key, number>[], key: Key) {
  const values = frames.map((frame) => frame[key]);
  return { min: Math.min(...values), max: Math.max(...values) };
}
