import { randomBytes } from "node:crypto";
import { type Bus, EVERYONE } from "../../ports/bus.ts";
import type { InspectionAnswer, InspectionQuery } from "../../protocol/cluster/inspection.ts";
import { BUS_VERSION, type Message, type Packet } from "../../protocol/cluster/packet.ts";
import type { LiveSnapshot } from "../../protocol/wire/inspector.ts";

const DEADLINE_MS = 750;

export function sendToMembers(bus: Bus, digest: string, to: string, message: Message, from = "inspector"): void {
  const packet: Packet = { version: BUS_VERSION, from, digest, messages: [message] };
  bus.send(to, packet);
}

/** Sends a query to every member and combines the answers. The answers come to a temporary address on the bus. */
export async function queryMembers(bus: Bus, digest: string, look: InspectionQuery): Promise<LiveSnapshot> {
  const address = `i${randomBytes(8).toString("hex")}`;
  const answers = new Map<string, InspectionAnswer>();
  const silent = (): string[] =>
    [...new Set([...answers.values()].flatMap(({ peers }) => peers))].filter((peer) => !answers.has(peer));
  await new Promise<void>((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      unlisten();
      resolve();
    };
    const timer = setTimeout(finish, DEADLINE_MS);
    const unlisten = bus.listen(address, (packet) => {
      const { from, messages } = packet as Packet;
      for (const message of messages) if (message.kind === "inspected") answers.set(from, message);
      if (answers.size > 0 && silent().length === 0) finish();
    });
    sendToMembers(bus, digest, EVERYONE, look, address);
  });
  const snapshots = [...answers.values()].flatMap(({ snapshot }) => snapshot ?? []);
  return {
    members: Array.from(answers.values(), ({ member }) => member),
    silent: silent(),
    regions: snapshots.flatMap(({ regions }) => regions),
    entities: snapshots.flatMap(({ entities }) => entities),
    rooms: snapshots.flatMap(({ rooms }) => rooms),
    handoffs: snapshots.flatMap(({ handoffs }) => handoffs),
    players: snapshots.flatMap(({ players }) => players),
    instances: snapshots.flatMap(({ instances }) => instances),
    omitted: snapshots.reduce((sum, { omitted }) => sum + omitted, 0),
    chosen: snapshots.find(({ chosen }) => chosen)?.chosen ?? null,
  };
}
