// A gateway hears of a player from reports, from the feed and from the store, and each of them can be late.
import { afterEach, expect, test, vi } from "vitest";
import { Session } from "../../src/gateway/session/session.ts";
import { isGateway } from "../../src/protocol/cluster/packet.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { corner } from "../support/corner.ts";
import { Meadow } from "../support/meadow.ts";
import { withholdAnswers } from "../support/withholding.ts";

afterEach(() => vi.restoreAllMocks());

/** Ann and Bob end up side by side, far from where Ann began. */
async function reunion(meadow: Meadow) {
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 500, 500)];
  async function meet(): Promise<void> {
    meadow.order(ann, (me) => me.travel({ x: 503, y: 500 }));
    await meadow.sim.until(() => ann.entities.has(bob.me.id));
    await meadow.sim.advance(0.5);
  }
  return { ann, meet };
}

test("G4: a report from before a takeover confirms no command", async () => {
  const reports = vi.spyOn(Session.prototype, "report");
  const { meadow, sim, ann, worker } = await corner();
  const at = reports.mock.calls.findLastIndex(([{ id }]) => id === ann.me.id);
  const [session, [old, steadyMs]] = [reports.mock.contexts[at] as Session, reports.mock.calls[at]!];
  sim.crashWorker(worker);
  await sim.until(() => sim.entities("hero").some((hero) => hero.id === ann.me.id));
  await sim.advance(1);

  const cut = (from: string): boolean => isGateway(from);
  sim.cluster.network.cuts.add(cut);
  ann.me.actions.say({ n: 1 });
  await sim.until(() => session.commands.waiting.length > 0);
  session.report({ ...old, applied: session.commands.floor + session.commands.waiting.length }, steadyMs);
  await sim.advance(0.3);
  sim.cluster.network.cuts.delete(cut);
  await sim.advance(2);
  expect(meadow.seen(ann.me.id, "say")).toEqual([1]);
});

test("a row that was read before a player travelled does not send her actions to where she was", async () => {
  const meadow = new Meadow();
  const { network, gateways } = meadow.sim.cluster;
  const { ann, meet } = await reunion(meadow);
  const late = withholdAnswers(gateways[0]!, (keys) => keys.includes(keyOf.entity(ann.me.id)));
  // Silence has the gateway look for her in the store.
  const cut = (from: string, to: string): boolean => isGateway(from) && !isGateway(to);
  network.cuts.add(cut);
  await meadow.sim.until(() => late.length > 0);
  network.cuts.delete(cut);
  await meadow.sim.advance(3);
  await meet();

  late[0]!();
  ann.me.actions.say({ n: 1 });
  await meadow.sim.advance(0.3);
  expect(meadow.seen(ann.me.id, "say")).toEqual([1]);
});

test("G8: a mirror from before a player travelled does not turn her view back", async () => {
  const follows = vi.spyOn(Session.prototype, "follow");
  const meadow = new Meadow();
  const { ann, meet } = await reunion(meadow);
  const at = follows.mock.calls.findLastIndex(([{ id }]) => id === ann.me.id);
  const [session, [mirror]] = [follows.mock.contexts[at] as Session, follows.mock.calls[at]!];
  const old = { ...mirror, x: mirror.x, y: mirror.y, z: mirror.z };
  await meet();

  session.follow(old as never, false);
  expect(session.surroundings.interest).toMatchObject({ x: 503, y: 500 });
});
