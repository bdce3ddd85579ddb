import { connect } from "marchland/client";
import { defineSetup, serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { box, game, noted, Yard } from "../support/yard.ts";

const home = { name: "Home", x: 0, y: 0 };
const annex = { name: "Annex", x: 16, y: 0, size: 32 };

test("a region that is added while the world runs opens the wall, and is there after a restart", async () => {
  const spaces = { land: { regions: [home] } };
  const yard = new Yard(spaces);
  const player = await yard.connect();
  await yard.push([player], 1, 3);
  expect(player.me.x).toBeLessThan(16);
  await yard.sim.addRegion("land", annex);
  await yard.walk(player, 40);
  expect(player.region).toEqual(annex);

  const next = await yard.restart(spaces);
  expect((await next.connect()).region).toEqual(annex);
});

test("an overlap is refused, also between two regions that are added at once", async () => {
  const { sim } = new Yard({ land: { regions: [home] }, plain: {} });
  await expect(sim.addRegion("land", { ...annex, x: -16 })).rejects.toThrow(/"Annex".* overlaps the region "Home"/);
  await expect(sim.addRegion("plain", annex)).rejects.toThrow("does not name its regions");
  await expect(sim.removeRegion("land", "Home")).rejects.toThrow("the last region");
  const rivals = [annex, { name: "Rival", x: 32, y: 16 }].map((region) => sim.addRegion("land", region));
  expect((await Promise.allSettled(rivals)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect((await sim.grid("land")).regions).toHaveLength(2);
});

test("G2, G5: the occupants of a removed region are moved to safety, awake, asleep or offline", async () => {
  const far = { name: "Far", x: 1600, y: 0 };
  const yard = new Yard({ land: { regions: [home, annex, far], zones: [noted("garden", box(30, 48))] } });
  const [stayer, leaver, rider] = await yard.connectAll(3);
  await yard.run(stayer!, (me) => me.spawn("chest", { at: "land#Far" }) && me.travel({ x: 40, y: 8 }));
  await yard.run(leaver!, (me) => me.travel({ x: 40, y: 20 }));
  await yard.run(rider!, (me) => me.travel({ x: 40, y: 24 }));
  await yard.run(rider!, (me) => me.ride(me.spawn("cart")));
  await yard.logOut(leaver!);
  await yard.sim.advance(30);
  expect(yard.sim.entities("chest")).toEqual([]);

  await yard.sim.removeRegion("land", "Annex");
  await yard.sim.removeRegion("land", "Far");
  await yard.sim.advance(15);
  await yard.connect("p1");
  await yard.sim.advance(1);
  const entities = yard.sim.entities();
  expect(entities.map(({ type, region }) => `${type} ${region}`).sort()).toEqual(
    ["cart", "chest", "hero", "hero", "hero"].map((type) => `${type} land@0,0`),
  );
  expect(entities.find(({ id }) => id === rider!.me.id)?.vehicle).toMatch(/^cart/);
  expect(stayer!.me.state.diary).toEqual(["enter garden travelled", "leave garden travelled"]);
  await yard.push([stayer!], 1, 3);
  expect([stayer!.status, stayer!.region.name]).toEqual(["connected", "Home"]);
});

test("the grid is readable over HTTP, and a real server follows a change to it", async () => {
  const regions = [{ name: "Home", x: 256_000, y: 256_000, properties: { InternalAddress: "10.0.0.1" } }];
  const world = defineSetup(game, { spaces: { land: { regions } } }).world({
    entities: [],
    join: (_, enter) => enter("hero", { at: { space: "land", x: 256_254, y: 256_100 } }),
  });
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "error" });
  onTestFinished(() => running.close());
  await running.addRegion("land", { name: "East", x: 256_256, y: 256_000, size: 1024 });
  const ask = async (query: string) => (await fetch(`${running.url}/grid?${query}`)).json();
  const found = async (query: string) => (await ask(query)).regions.map(({ name }: { name: string }) => name);

  expect((await ask("name=home")).regions).toEqual([
    {
      ...{ id: "land@1000,1000", name: "Home", uuid: null, x: 256_000, y: 256_000, size: 256, capacity: null },
      ...{ location: [1000, 1000], handle: "1099511628032000", landing: { x: 128, y: 128, z: 0 } },
    },
  ]);
  const queries = ["", "at=257000,257000", "at=0,0", "near=East", "handle=1099511628032000", "range=256300,0,1e6,1e6"];
  expect(await Promise.all(queries.map(found))).toEqual([["Home", "East"], ["East"], [], ["Home"], ["Home"], ["East"]]);
  expect(await ask("at=east")).toEqual({ error: '"east" is not x,y' });
  expect((await fetch(`${running.url}/grid?space=sea`)).status).toBe(400);

  const client = await connect(game, running.url);
  onTestFinished(() => client.close());
  client.me.move({ x: 1, y: 0 });
  await expect.poll(() => client.region.size, { timeout: 20_000 }).toBe(1024);
});
