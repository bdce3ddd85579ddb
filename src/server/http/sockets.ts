import { Addresses } from "../../adapters/transport/addresses.ts";
import { WebSockets } from "../../adapters/transport/websocket.ts";
import { pageUrl } from "../../base/urls.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Host } from "../../ports/host.ts";
import type { ServeOptions } from "../options.ts";
import type { UdpService } from "./udp.ts";

/** A gateway's connections, in whichever process it runs. */
export function socketsOf(gateway: Gateway, host: Host, udp: UdpService, options: ServeOptions): WebSockets {
  const addresses = new Addresses(options, () => host.count("addresses_refused"));
  const { origins, publicUrl } = options;
  const own = publicUrl === undefined ? [] : [new URL(pageUrl(publicUrl)).origin];
  return new WebSockets({
    accept: (socket) => gateway.accept(socket),
    origins: origins && [...origins, ...own],
    admits: (request, stream) => addresses.admitsSocket(request, stream),
    cutOff: () => host.count("clients_cut_off"),
    answer: (offer, localAddress, events) => udp.answer(offer, localAddress, events),
  });
}
