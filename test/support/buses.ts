import type { ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { FORK_OPTIONS, type ParentBus } from "../../src/adapters/bus/child.ts";
import type { Bus } from "../../src/ports/bus.ts";
import { forkScript } from "./scratch.ts";

/** Gathers what a bus delivers to an address. */
export function inbox(bus: Bus, address: string): unknown[] {
  const packets: unknown[] = [];
  bus.listen(address, (packet) => packets.push(packet));
  return packets;
}

/** Waits for a condition, running `meanwhile` each time that it does not hold. */
export async function until(condition: () => boolean, meanwhile?: () => void): Promise<void> {
  const look = (): boolean => {
    if (condition()) return true;
    meanwhile?.();
    return false;
  };
  await expect.poll(look, { interval: 5, timeout: 20_000 }).toBe(true);
}

/** Waits until `to` hears `from`, and so until all that `to` listens for is known along the way. */
export async function untilLinked(from: Bus, to: Bus): Promise<void> {
  const address = randomBytes(8).toString("hex");
  let heard = false;
  const stop = to.listen(address, () => {
    heard = true;
  });
  await until(
    () => heard,
    () => from.send(address, null),
  );
  stop();
}

/** Forks a repeater, and waits until it can be reached. */
export async function forkRepeater(bus: ParentBus, address: string): Promise<ChildProcess> {
  const child = forkScript("bus-process.ts", [address], FORK_OPTIONS);
  bus.attach(child);
  await new Promise<void>((resolve) => {
    const stop = bus.listen("started", (who) => {
      if (who !== address) return;
      stop();
      resolve();
    });
  });
  return child;
}
