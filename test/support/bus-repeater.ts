import type { Bus } from "../../src/ports/bus.ts";

export interface Order {
  readonly to?: string;
  readonly packet?: unknown;
  /** Close the bus straight after sending. */
  readonly last?: boolean;
}

/** A member that a test steers over the bus. It carries out commands, and reports anything else that it hears to "test". */
export function repeater(bus: Bus, address: string): void {
  bus.listen(address, (heard) => {
    const { to, packet, last } = heard as Order;
    if (to === undefined) bus.send("test", { by: address, heard });
    else bus.send(to, packet);
    if (last) void bus.close();
  });
}
