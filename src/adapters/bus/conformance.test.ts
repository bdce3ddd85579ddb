import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { repeater } from "../../../test/support/bus-repeater.ts";
import { forkRepeater, inbox, until, untilLinked } from "../../../test/support/buses.ts";
import { available, type Service, startNats } from "../../../test/support/services.ts";
import { type Bus, EVERYONE } from "../../ports/bus.ts";
import { parentBus } from "./child.ts";
import { memoryBus } from "./memory.ts";
import { openNatsBus } from "./nats.ts";

/** Gives the test's own end of a bus, with a repeater at each of these addresses, as far away as that bus allows. */
type Open = (repeaters: string[]) => Promise<Bus>;

function conformance(openBus: Open): void {
  async function open(...repeaters: string[]): Promise<{ bus: Bus; heard: unknown[] }> {
    const bus = await openBus(repeaters);
    onTestFinished(() => bus.close());
    return { bus, heard: inbox(bus, "test") };
  }

  it("passes a local packet by reference, after send has returned", async () => {
    const { bus, heard } = await open();
    const packet = { n: 1 };
    bus.send("test", packet);
    expect(heard).toEqual([]);
    await until(() => heard.length > 0);
    expect(heard[0]).toBe(packet);
  });

  it("stops calling a listener that has left, even for a packet on its way", async () => {
    const { bus, heard } = await open();
    const late: unknown[] = [];
    const stop = bus.listen("test", (packet) => late.push(packet));
    bus.send("test", 1);
    bus.send(EVERYONE, 2);
    bus.send("nobody", 3);
    stop();
    stop();
    await until(() => heard.length === 2);
    expect({ heard, late, dropped: bus.dropped }).toEqual({ heard: [1, 2], late: [], dropped: 0 });
  });

  it("carries data of every kind and size between two other members, in order", async () => {
    const { bus, heard } = await open("a", "b");
    const packets = Array.from({ length: 300 }, (_, n) => ({
      n: n / 7,
      none: undefined,
      map: new Map([["é", [null]]]),
      bytes: new Uint8Array(n % 20),
      text: "x".repeat((n * n) % 9000),
    }));
    for (const packet of packets) bus.send("a", { to: "b", packet: { to: "test", packet } });
    await until(() => heard.length === packets.length);
    expect(heard).toStrictEqual(packets);

    const big = new Uint8Array(randomBytes(3 << 20));
    bus.send("a", { to: "b", packet: { to: "test", packet: big } });
    await until(() => heard.length > packets.length);
    expect(Buffer.compare(heard.at(-1) as Uint8Array, big)).toBe(0);
    expect(bus.dropped).toBe(0);
  });

  it("gives a broadcast once to every member, its sender included", async () => {
    const { bus, heard } = await open("a", "b");
    bus.send(EVERYONE, "mine");
    bus.send("a", { to: EVERYONE, packet: "theirs" });
    await until(() => heard.length >= 6);
    bus.send("a", { to: "b", packet: { to: "test", packet: "end" } });
    await until(() => heard.includes("end"));
    const expected = ["mine", "theirs"].flatMap((word) => [word, { by: "a", heard: word }, { by: "b", heard: word }]);
    expect(heard).toEqual(expect.arrayContaining(expected));
    expect(heard).toHaveLength(7);
  });

  it("sends what is queued when a member closes", async () => {
    const { bus, heard } = await open("a");
    bus.send("a", { to: "test", packet: "x".repeat(500_000), last: true });
    await until(() => heard.length > 0);
    expect(heard[0]).toHaveLength(500_000);
  });

  it("G10: drops and counts what a full queue cannot take", async () => {
    const { bus, heard } = await open();
    for (let n = 0; n < 100_005; n++) bus.send("test", n);
    await until(() => heard.length === 100_000);
    bus.send("test", "afterwards");
    await until(() => heard.at(-1) === "afterwards");
    expect(bus.dropped).toBe(5);
  });

  it("is silent, and does not throw, once closed", async () => {
    const { bus, heard } = await open();
    await bus.close();
    for (const to of ["test", "a", EVERYONE]) bus.send(to, 1);
    await bus.close();
    expect(heard).toEqual([]);
  });
}

describe("the memory bus", () =>
  conformance(async (repeaters) => {
    const bus = memoryBus();
    for (const address of repeaters) repeater(bus, address);
    return bus;
  }));

describe("the bus between child processes", () =>
  conformance(async (repeaters) => {
    const bus = parentBus();
    await Promise.all(repeaters.map((address) => forkRepeater(bus, address)));
    return bus;
  }));

describe.skipIf(!available.nats)("the NATS bus", () => {
  let server: Service;
  beforeAll(async () => {
    server = await startNats();
  });
  afterAll(() => server.stop());

  conformance(async (repeaters) => {
    const bus = await openNatsBus(server.url, "world");
    for (const address of repeaters) {
      const other = await openNatsBus(server.url, "world");
      onTestFinished(() => other.close());
      repeater(other, address);
      await untilLinked(bus, other);
    }
    return bus;
  });
});
