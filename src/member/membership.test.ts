import fc from "fast-check";
import { expect, test } from "vitest";
import { TimerQueue } from "../base/timer-queue.ts";
import { Membership } from "./membership.ts";

function newMembership(deadBelow = 0): Membership {
  const host = { now: () => 0, steady: () => 0 };
  const member = { address: "g9", host, timers: new TimerQueue(host.steady), packets: { post: () => {} } };
  return new Membership(member as never, deadBelow, {} as never);
}

function heartbeat(sequence: number, regions) {
  return {
    kind: "heartbeat",
    sequence,
    period: sequence,
    ms: 0,
    load: 0,
    draining: false,
    regions,
    gatewayStatus: null,
  } as const;
}

const lists = fc.uniqueArray(fc.tuple(fc.constantFrom(..."abcdef"), fc.nat(2), fc.nat(1)), { selector: ([id]) => id });
const heartbeats = fc.array(fc.tuple(fc.constantFrom("w1", "w2"), fc.integer({ min: 1, max: 30 }), lists), {
  size: "medium",
});

test("the holders are those found by applying each newer list afresh, and the version shows every change", () => {
  const property = fc.property(heartbeats, (heard) => {
    const membership = newMembership();
    const holders = new Map();
    const newest = { w1: 0, w2: 0 };
    for (const [worker, number, regions] of heard) {
      const [before, version] = [new Map(membership.holders), membership.version];
      membership.receive(worker, heartbeat(number, regions));
      if (number > newest[worker]) {
        newest[worker] = number;
        for (const [id, holder] of holders) if (holder.worker === worker) holders.delete(id);
        for (const [id, epoch, life] of regions) {
          if (epoch >= (holders.get(id)?.epoch ?? 0)) holders.set(id, { worker, epoch, life });
        }
      }
      expect(membership.holders).toEqual(holders);
      if (membership.version === version) expect(membership.holders).toEqual(before);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a late heartbeat does not bring back a member that has ended", () => {
  const membership = newMembership();
  membership.receive("w1", heartbeat(1, [["a", 1, 1]]));
  membership.markEnded("w1");
  membership.receive("w1", heartbeat(2, [["a", 1, 1]]));
  expect([membership.workers, membership.holders.size, membership.isAlive("w1")]).toEqual([[], 0, false]);
});

test("those that have not been heard count as alive at first, unless they are of an earlier run", () => {
  expect(["w4", "w5"].map((member) => newMembership(5).isAlive(member))).toEqual([false, true]);
});
