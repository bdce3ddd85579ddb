import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, expectTypeOf, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { encode } from "../../src/ports/encoding.ts";
import { NO_FAULTS } from "../../src/testing/simulator/network.ts";

const game = defineGame({
  entities: {
    clerk: entity({ player: true, state: { role: t.string(16), logins: t.u8() }, movement: walk({ speed: 1 }) }),
  },
});

function office(seed = 1) {
  const account = { id: "ann", name: "Ann", role: "intern", extra: null as unknown };
  const setup = defineSetup(game, { auth: () => ({ ...account }), spaces: { hall: {} } });
  const clerk = setup.entity("clerk", {
    login: (me, user) => {
      expectTypeOf(user).toEqualTypeOf<typeof account>();
      if (user.role === "fired") me.kick("you are fired");
      me.state.role = user.role;
      me.state.logins++;
    },
  });
  const sim = simulate(setup.world({ entities: [clerk], join: (_, enter) => enter("clerk") }), { seed, workers: 2 });
  onTestFinished(() => expect(sim.violations).toEqual([]));
  return { sim, account, network: sim.cluster.network };
}

const mentions = (packet: unknown, text: string) => Buffer.from(encode(packet)).includes(text);

test.each([1, 2, 3])("login gets the user as it is now, once, over a lossy bus, seed %i", async (seed) => {
  const { sim, account, network } = office(seed);
  (await sim.connect()).close();
  await sim.advance(2);
  Object.assign(account, { role: "manager", name: "Ms Ann" });
  let lost = 0;
  network.cuts.add((_from, _to, packet) => mentions(packet, "manager") && lost++ < 2);
  network.faults = { ...NO_FAULTS, loss: 0.1, duplication: 0.2, jitterMs: 60 };
  const ann = await sim.connect();
  ann.profile(ann.me.id);
  await sim.advance(6);
  expect([ann.me.state, ann.profile(ann.me.id)?.name]).toEqual([{ role: "manager", logins: 2 }, "Ms Ann"]);
});

test("the user is sent again if its login is rolled back, and not during play", async () => {
  const { sim, account, network } = office();
  (await sim.connect()).close();
  await sim.advance(2);
  Object.assign(account, { role: "manager", extra: "only in the user" });
  let [sent, joined] = [0, false];
  network.cuts.add((from, _to, packet) => {
    if (mentions(packet, "only in the user")) sent++;
    if (from.startsWith("w") && mentions(packet, "manager") && !joined) sim.stopStore();
    return false;
  });
  const ann = await sim.connect();
  joined = true;
  await sim.advance(0.1);
  sim.crashWorker(sim.entities()[0]!.worker);
  sim.startStore();
  await sim.advance(6);
  expect(sim.entities()[0]!.state).toEqual({ role: "manager", logins: 2 });
  sent = 0;
  ann.me.move({ x: 1, y: 0 });
  await sim.advance(5);
  expect([sent, ann.me.x > 4]).toEqual([0, true]);
});

test("login can throw out a user whose role has gone", async () => {
  const { sim, account } = office();
  account.role = "fired";
  await expect(sim.connect()).rejects.toMatchObject({ code: "kicked", message: "you are fired" });
});

test.each([
  ["x".repeat(LIMITS.userBytes), /auth failed: it must give a user of at most 16384 bytes/],
  [() => {}, /auth failed: it must give plain data/],
])("a user that cannot travel fails its login, case %#", async (extra, message) => {
  const { sim, account } = office();
  account.extra = extra;
  await expect(sim.connect()).rejects.toMatchObject({ code: "login_failed" });
  expect(sim.logs.at(-1)?.message).toMatch(message);
});
