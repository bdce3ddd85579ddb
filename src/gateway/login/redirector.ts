import type { MemberContext } from "../../member/member.ts";
import type { GatewayStatus } from "../../protocol/cluster/membership.ts";
import type { Interests } from "../interest/interest.ts";

export interface GatewayOptions {
  /** Where clients reach this gateway and no other. Without it, there are no redirects to it or from it. */
  readonly publicUrl?: string;
  readonly maxClients?: number;
}

const MAX_CLIENTS = 10_000;
/** To save watching a region twice, a gateway may be given this many more clients than another. */
const IMBALANCE = 250;

/** Knows when another gateway would serve a client better. */
export class Redirector {
  readonly #member: MemberContext;
  readonly #interests: Interests;
  readonly #options: GatewayOptions;
  readonly #clients: () => number;

  constructor(member: MemberContext, interests: Interests, options: GatewayOptions, clients: () => number) {
    this.#member = member;
    this.#interests = interests;
    this.#options = options;
    this.#clients = clients;
  }

  get room(): number {
    return (this.#options.maxClients ?? MAX_CLIENTS) - this.#clients();
  }

  gatewayStatus(whole: boolean): GatewayStatus | null {
    const url = this.#options.publicUrl;
    if (url === undefined) return null;
    return { url, clients: this.#clients(), room: this.room, watches: whole ? this.#interests.regions : null };
  }

  /**
   * Where to send a client that cannot stay: a gateway that watches the client's region, or else any gateway with
   * room.
   */
  fallbackUrl(region: string | null): string | undefined {
    const gates = this.#others();
    const watcher = gates.find(({ watches }) => region !== null && watches?.includes(region));
    return (watcher ?? gates[Math.floor(this.#member.host.random() * gates.length)])?.url;
  }

  /** Another gateway that watches the region, if only one client makes this gateway watch it. */
  watcherOf(region: string): string | undefined {
    if (this.#interests.watchersOf(region) > 1) return undefined;
    const most = this.#clients() + IMBALANCE;
    return this.#others().find(({ clients, watches }) => clients < most && watches?.includes(region))?.url;
  }

  #others(): GatewayStatus[] {
    const own = this.#options.publicUrl;
    if (own === undefined) return [];
    const open = [...this.#member.membership.peers.values()].flatMap(({ gatewayStatus, draining }) =>
      gatewayStatus && !draining ? gatewayStatus : [],
    );
    return open.filter(({ url, room }) => url !== own && room > 0);
  }
}
