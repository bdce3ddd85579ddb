import { expect } from "vitest";
import { Meadow, type MeadowOptions, statusesOf } from "./meadow.ts";

/** Two players side by side, on different workers and gateways. `worker` is Ann's. */
export async function corner(options: MeadowOptions = {}) {
  const meadow = new Meadow({ workers: 3, gateways: 2, ...options });
  await meadow.scatter();
  const [ann, bob] = [await meadow.join("ann", 5, 5), await meadow.join("bob", -5, 5)];
  await meadow.sim.advance(1);
  const { worker } = await meadow.find(ann.me.id, "hero");
  expect((await meadow.find(bob.me.id, "hero")).worker).not.toBe(worker);
  return { meadow, sim: meadow.sim, ann, bob, worker, statuses: [statusesOf(ann), statusesOf(bob)] };
}
