import { defineGame, entity, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

test("a timer's push does not carry a player past a guard while its login is on the way", async () => {
  const hero = entity({ player: true, movement: walk({ speed: 5 }), timers: { shove: {} } });
  const zones = [
    { name: "vault", properties: { guard: "shut" }, shape: { kind: "circle", x: 14, y: 0, radius: 8 } } as const,
  ];
  const setup = defineSetup(defineGame({ entities: { hero } }), {
    auth: ({ token }) => ({ id: token! }),
    spaces: { land: { zones } },
  });
  const world = setup.world({
    entities: [
      setup.entity("hero", {
        logout: (me) => me.after(1, "shove"),
        timers: { shove: (me) => me.push({ x: 14, y: 0 }, 1) },
      }),
    ],
    guards: { shut: () => false },
    join: (_, enter) => enter("hero", { at: { x: 0, y: 0 } }),
  });
  const sim = simulate(world, { gateways: 1 });
  const client = await sim.connect({ token: "ada" });
  const { id } = client.me;
  client.close();
  await sim.until(() => sim.entities("hero").length === 0);

  const rowOf = () => [...sim.cluster.storage.rows.rows()].find(({ key }) => key.endsWith(id))!;
  await sim.until(() => rowOf().indexKey === "offline");
  const stop = sim.cluster.timeline.every(1, () => {
    if (rowOf().indexKey === "offline") return;
    stop();
    sim.cluster.gateways[0].pause(4000);
  });
  await sim.connect({ token: "ada" });
  await sim.advance(5);
  expect(sim.entities("hero")[0].x).toBeLessThan(6);
});
