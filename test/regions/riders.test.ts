import { expect, onTestFinished, test, vi } from "vitest";
import { Links } from "../../src/shard/transfer/links.ts";
import { box, type Hero, type Player, type Spaces, Yard, type YardOptions } from "../support/yard.ts";

/** Ann steers a cart, and Bob sits behind her. */
async function party(spaces: Spaces, options?: YardOptions) {
  const yard = new Yard(spaces, options);
  const [ann, bob] = [await yard.connect("ann"), await yard.connect("bob")];
  const cart = await yard.run(ann, (me) => me.spawn("cart"));
  await yard.run(ann, (me) => me.ride(cart, { steer: true }));
  await yard.run(bob, (me) => me.ride(cart, { offset: { x: -1, z: 2 } }));
  const places = (): string[] => yard.sim.entities().map(({ region }) => region);
  const vehicleOf = ({ me }: Player) => yard.sim.entities("hero").find(({ id }) => id === me.id)?.vehicle;
  return { yard, ann, bob, cart, places, vehicleOf };
}

/** Drives the party over a border. One member stays on the way until what this gives is called. */
async function crossWithout({ yard, ann, places }: Awaited<ReturnType<typeof party>>, member: string) {
  const { receive } = Links.prototype;
  const links = vi.spyOn(Links.prototype, "receive").mockImplementation(function (this: Links, message) {
    return receive.call(this, message).filter((item) => item.kind !== "offer" || item.record.id !== member);
  });
  onTestFinished(() => links.mockRestore());
  yard.sim.stopStore();
  ann.me.move({ x: 1, y: 0 });
  await yard.sim.until(() => places().includes("land@1,0"));
  return () => {
    links.mockRestore();
    yard.sim.startStore();
  };
}

test("G3: riders keep their seats over borders in every frame, and walk again when they get off", async () => {
  const { yard, ann, bob, cart, vehicleOf } = await party({ land: {} });
  const gaps: number[] = [];
  const stop = bob.onFrame(() => gaps.push(Math.abs(bob.entities.get(cart)!.x - bob.me.x - 1)));
  bob.me.move({ x: 0, y: 1 });
  await yard.push([ann], 1, 5);
  stop();
  expect(ann.me.x).toBeCloseTo(102, 0);
  expect([bob.me.y, bob.me.z]).toEqual([8, 2]);
  expect(Math.max(...gaps)).toBeLessThan(0.05);

  await yard.run(bob, (me) => me.dismount());
  expect([vehicleOf(ann), vehicleOf(bob), bob.me.z]).toEqual([cart, null, 0]);
  expect(bob.me.y).toBeGreaterThan(15);
});

test("G7: a party is stored as of one moment, though only one rider has changed", async () => {
  const { yard, ann, bob, cart } = await party({ land: { unit: 1024 } });
  const ticks = () => [ann.me.id, bob.me.id, cart].map((id) => yard.sim.cluster.recoverable(id)!.tick);
  ann.me.move({ x: 1, y: 0 });
  for (let round = 0; round < 8; round++) {
    yard.order(bob, (me) => me.state.gold++);
    await yard.sim.advance(0.25);
    expect(new Set(ticks()).size).toBe(1);
  }
});

test("G2: a vehicle that has crossed a border stands still until its rider has too", async () => {
  const group = await party({ land: {} });
  const { yard, bob, cart, vehicleOf } = group;
  const letThrough = await crossWithout(group, bob.me.id);
  const { x } = yard.sim.entities("cart")[0]!;
  await yard.sim.advance(1);
  expect(yard.sim.entities("cart")[0]!.x).toBe(x);
  letThrough();
  await yard.sim.until(() => bob.me.x > 40);
  expect(vehicleOf(bob)).toBe(cart);
});

test("a rider can get on a vehicle that is over a border", async () => {
  const yard = new Yard({ land: {} });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel({ x: 14, y: 8 }));
  const cart = await yard.run(ann, (me) => me.spawn("cart", { at: { x: 19, y: 8 } }));
  await yard.run(ann, (me) => me.ride(cart));
  expect(await yard.run(ann, (me) => [me.vehicle, me.x])).toEqual([cart, 19]);
});

test("a vehicle that is out of reach refuses the rider, who stays", async () => {
  const yard = new Yard({ land: {} });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.ride(me.spawn("cart", { at: { x: 500, y: 8 } })));
  await yard.sim.advance(3);
  expect([ann.me.x, ann.me.state.diary]).toEqual([2, ["refused timeout land null"]]);
});

test.each([
  [1, "land@0,0"],
  [2, "land@1,0"],
])("a party crosses into a region with room for %i as one, or not at all", async (capacity, region) => {
  const regions = [
    { name: "West", x: 0, y: 0 },
    { name: "East", x: 16, y: 0, capacity },
  ];
  const { yard, ann, places } = await party({ land: { regions } });
  await yard.push([ann], 1, 4);
  expect(places()).toEqual([region, region, region]);
});

test.each([
  ["everyone", "cave"],
  ["ann", "land"],
])("a party goes through a door whose guard admits %s as one, or not at all", async (admitted, space) => {
  const { yard, ann, bob, cart, vehicleOf } = await party(
    { land: { doors: [{ name: "gate", shape: box(20, 30), to: "cave" }] }, cave: { guard: "list" } },
    { guards: { list: ({ state }) => admitted === "everyone" || state.name === admitted } },
  );
  await yard.push([ann], 1, 3);
  expect(yard.sim.entities().map((entity) => entity.space)).toEqual([space, space, space]);
  expect([bob.space.name, vehicleOf(ann), vehicleOf(bob)]).toEqual([space, cart, cart]);
});

test("a rider who teleports or logs out gets off, and so do all when the vehicle goes", async () => {
  const { yard, ann, bob, cart, vehicleOf } = await party({ land: {} });
  await yard.run(bob, (me) => me.travel({ x: 4, y: 12 }));
  expect([vehicleOf(ann), vehicleOf(bob), ann.me.x]).toEqual([cart, null, 2]);
  await yard.run(bob, (me) => me.ride(cart));
  ann.me.move({ x: 1, y: 0 });
  await yard.sim.advance(1);
  await yard.logOut(ann);
  const { x } = bob.me;
  await yard.sim.advance(1);
  expect([vehicleOf(bob), bob.me.x]).toEqual([cart, x]);
  await yard.run(bob, (me) => me.send(cart, "smash"));
  expect(vehicleOf(bob)).toBeNull();
});

/** Bob does this beyond a border, while the cart is still on its way there. */
async function partedParty(deed: (bob: Hero) => void) {
  const group = await party({ land: {} });
  const { yard, bob, cart, places } = group;
  const letThrough = await crossWithout(group, cart);
  await yard.run(bob, deed);
  letThrough();
  await yard.sim.until(() => places().length === 3);
  return group;
}

test("a vehicle does not wait for a rider who got off while it was still on the way", async () => {
  const { yard, ann, bob, cart, vehicleOf } = await partedParty((me) => me.dismount());
  await yard.sim.advance(1.5);
  expect([vehicleOf(ann), vehicleOf(bob)]).toEqual([cart, null]);
  expect(ann.me.x).toBeGreaterThan(30);
});

test.each(["at once", "later"])(
  "G2: a rider who got off while its vehicle was still on the way can get on again %s, and is handed off once",
  async (when) => {
    const { yard, ann, bob, cart, vehicleOf } = await partedParty((me) =>
      when === "later" ? me.dismount() : me.ride(me.vehicle!),
    );
    if (when === "later") await yard.run(bob, (me) => me.ride(cart));
    await yard.push([ann], 1, 1);
    expect(vehicleOf(bob)).toBe(cart);
    expect(bob.me.x).toBeGreaterThan(33);
    expect(yard.sim.counters.handoffs % 3).toBe(0);
  },
);

test("what a rider spawns while it overhangs the edge of the world starts in the nearest region", async () => {
  const { yard, ann, bob, cart } = await party({ land: { regions: [{ name: "Home", x: 0, y: 0 }] } });
  await yard.run(bob, (me) => me.ride(cart, { offset: { x: 3 } }));
  await yard.push([ann], 1, 2);
  expect(bob.me.x).toBeGreaterThan(16);
  const spawned = await yard.run(bob, (me) => me.spawn("cart"));
  expect(yard.sim.entities().find(({ id }) => id === spawned)?.x).toBe(15);
});
