import { once } from "node:events";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { forkRepeater, inbox, until } from "../../../test/support/buses.ts";
import { crash, nextMessage } from "../../../test/support/scratch.ts";
import { type ParentBus, parentBus } from "./child.ts";
import { Pipe } from "./pipe.ts";

describe("the bus between child processes", () => {
  let bus: ParentBus;
  let heard: unknown[];
  beforeEach(() => {
    bus = parentBus();
    heard = inbox(bus, "test");
    onTestFinished(() => bus.close());
  });

  it("G10: holds only so much for a child that has stopped, and serves the others meanwhile", async () => {
    const [stopped] = await Promise.all([forkRepeater(bus, "a"), forkRepeater(bus, "b")]);
    stopped.kill("SIGSTOP");
    for (let n = 0; n < 30; n++) {
      bus.send("b", { to: "a", packet: { to: "nobody", packet: new Uint8Array(1 << 20) } });
      bus.send("b", { to: "test", packet: n });
      await until(() => heard.includes(n));
    }
    expect(bus.dropped).toBeGreaterThanOrEqual(20);
    expect(bus.dropped).toBeLessThanOrEqual(22);

    stopped.kill("SIGCONT");
    await until(
      () => heard.includes("back"),
      () => bus.send("a", { to: "test", packet: "back" }),
    );
  });

  it("passes a child's packet on to another before a listener of its own gets to work", async () => {
    const [first] = await Promise.all([forkRepeater(bus, "a"), forkRepeater(bus, "b")]);
    const [sends, flushes] = [vi.spyOn(Pipe.prototype, "send"), vi.spyOn(Pipe.prototype, "flush")];
    onTestFinished(() => void [sends, flushes].map((spy) => spy.mockRestore()));
    let passedOn: boolean | undefined;
    bus.listen("busy", () => {
      passedOn = sends.mock.lastCall![0] === "b" && flushes.mock.contexts.includes(sends.mock.contexts.at(-1));
    });
    // It reads both commands at once, so both packets come back in one piece.
    first.kill("SIGSTOP");
    for (const to of ["busy", "b"]) bus.send("a", { to, packet: "news" });
    await Promise.resolve();
    first.kill("SIGCONT");
    await until(() => passedOn !== undefined);
    expect(passedOn).toBe(true);
  });

  it("gives a dead child's address to its replacement", async () => {
    const first = await forkRepeater(bus, "a");
    const second = await forkRepeater(bus, "a");
    await crash(first);
    bus.send("a", "hello");
    await until(() => heard.length > 0);
    expect(heard).toEqual([{ by: "a", heard: "hello" }]);

    second.kill("SIGSTOP");
    bus.send("a", new Uint8Array(1 << 20));
    await expect(bus.close()).resolves.toBeUndefined();
  });

  it("leaves Node's own channel free, counts what is not data, and lets a child end when it closes", async () => {
    const child = await forkRepeater(bus, "a");
    child.send("ping");
    expect(await nextMessage(child)).toBe("ping");
    bus.send("a", Symbol());
    expect(bus.dropped).toBe(1);
    const exit = once(child, "exit");
    await bus.close();
    expect(await exit).toEqual([0, null]);
  });
});
