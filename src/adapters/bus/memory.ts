import type { Bus } from "../../ports/bus.ts";
import { BusListeners } from "./listeners.ts";

/** The bus of a world that runs in one process. Packets pass by reference, in order. */
export function memoryBus(): Bus {
  const here = new BusListeners();
  return {
    send: (to, packet) => here.post(to, packet),
    listen: (address, receive) => here.add(address, receive),
    get dropped(): number {
      return here.dropped;
    },
    close: () => here.close(),
  };
}
