import { expect, test } from "vitest";
import { Meadow } from "../../test/support/meadow.ts";
import { BUS_VERSION } from "../protocol/cluster/packet.ts";

test.each([BUS_VERSION + 1, undefined])("packets of bus version %s are ignored, and reported once", async (other) => {
  const { sim } = new Meadow();
  await sim.advance(1);
  const { rules, workers, gateways } = sim.cluster;
  const messages = workers.map(({ address }) => ({ kind: "gone", member: address }));
  const sayAllAreGone = (version?: number) =>
    gateways[0]!.enter((gateway) => gateway.receive({ version, from: "w99", digest: rules.digest, messages }));
  sayAllAreGone(other);
  sayAllAreGone(other);
  expect(gateways[0]!.member!.healthy).toBe(true);
  expect(sim.logs).toMatchObject([
    { level: "error", message: expect.stringContaining("another Marchland version"), details: { other: "w99" } },
  ]);
  sayAllAreGone(BUS_VERSION);
  expect(gateways[0]!.member!.healthy).toBe(false);
});
