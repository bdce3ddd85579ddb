import { messageOf } from "../../base/errors.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import { pageUrl, socketUrl } from "../../base/urls.ts";
import { type Profile, sanitizeProfile } from "../../game/profiles.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Dialled } from "../../ports/host.ts";
import {
  type ControlMessage,
  type Hello,
  IDS_PER_QUESTION,
  PROTOCOL_VERSION,
  type Question,
} from "../../protocol/wire/constants.ts";
import type { PortalWelcome } from "../../protocol/wire/welcome.ts";
import type { PortalLink } from "../../space/portals/links.ts";
import { RemoteEntities } from "./remote-entities.ts";
import { Translation } from "./translation.ts";

const LONGEST_WAIT_MS = 10_000;

/** A portal's connection to another world. It reconnects for as long as the portal is open. */
export class WorldLink {
  /** Null while there is no connection. */
  remoteEntities: RemoteEntities | null = null;
  readonly #member: MemberContext;
  readonly #portalLink: PortalLink;
  /** By the other world's ids. */
  readonly #profiles = new Map<string, Profile>();
  #socket: Dialled | null = null;
  /** Runs until the next attempt to connect, or until this attempt's welcome is overdue. */
  #timer: ScheduledTimer;
  readonly #eachSecond: ScheduledTimer;
  #openedMs = 0;
  #failures = 0;
  #frames = 0;
  #bytes = 0;

  constructor(member: MemberContext, portalLink: PortalLink) {
    this.#member = member;
    this.#portalLink = portalLink;
    this.#timer = member.timers.after(0, () => this.#dial());
    this.#eachSecond = member.timers.every(1000, () => {
      this.#frames = this.#bytes = 0;
      this.#list();
    });
  }

  close(): void {
    this.#eachSecond.cancel();
    this.#disconnect();
  }

  #disconnect(): void {
    this.#timer.cancel();
    const socket = this.#socket;
    this.#socket = this.remoteEntities = null;
    this.#profiles.clear();
    socket?.close();
  }

  #dial(): void {
    const hello: Hello = { protocol: PROTOCOL_VERSION, portalKey: this.#portalLink.key };
    const socket = this.#member.host.dial(socketUrl(this.#portalLink.to), {
      open: () => socket.send(JSON.stringify(hello)),
      message: (data) => socket === this.#socket && this.#take(data),
      closed: (reason) => socket === this.#socket && this.#fail(reason),
    });
    this.#socket = socket;
    this.#openedMs = this.#member.host.steady();
    this.#timer = this.#member.timers.after(TIMES.loginMs, () => this.#fail("it sent no welcome"));
  }

  #take(data: string | Uint8Array): void {
    try {
      this.#bytes += data.length;
      if (++this.#frames > LIMITS.linkedFramesPerSecond || this.#bytes > LIMITS.linkedBytesPerSecond) {
        throw new RangeError("it sends too much");
      }
      if (typeof data !== "string") this.#frame(data);
      else if (this.remoteEntities) this.#control(JSON.parse(data));
      else this.#welcome(JSON.parse(data));
    } catch (error) {
      this.#fail(messageOf(error));
    }
  }

  #welcome(welcome: PortalWelcome): void {
    const { host, rules } = this.#member;
    const world = pageUrl(this.#portalLink.to);
    if (welcome.protocol !== PROTOCOL_VERSION) throw new RangeError("it speaks another version of the protocol");
    const translation = new Translation(rules.catalog, welcome.schema, (id) => host.hash(`${world} ${id}`));
    this.remoteEntities = new RemoteEntities(welcome, translation);
    this.#timer.cancel();
  }

  #frame(bytes: Uint8Array): void {
    const { remoteEntities } = this;
    const { host } = this.#member;
    if (!remoteEntities) throw new RangeError("a frame came before its welcome");
    const ids = remoteEntities
      .apply(bytes, host.steady())
      .flatMap(({ type, foreignId }) => (type.player ? foreignId : []));
    host.count("linked_entities_dropped", remoteEntities.dropped);
    remoteEntities.dropped = 0;
    while (ids.length > 0)
      this.#socket?.send(JSON.stringify({ profiles: ids.splice(0, IDS_PER_QUESTION) } satisfies Question));
  }

  #control({ profiles = [] }: ControlMessage): void {
    for (const [id, profile] of profiles)
      if (profile && this.remoteEntities!.shown.has(id)) this.#profiles.set(id, sanitizeProfile(profile));
  }

  /**
   * Renews the presence of the remote players in this world's directory. The entries expire unless they are renewed.
   */
  #list(): void {
    for (const [foreignId, profile] of this.#profiles) {
      const id = this.remoteEntities?.shown.get(foreignId)?.id;
      if (id) this.#member.presence.assert({ id, generation: 0, hop: 0, space: null, profile });
      else this.#profiles.delete(foreignId);
    }
  }

  #fail(reason: string): void {
    const { host } = this.#member;
    const steadyMs = host.steady();
    this.#disconnect();
    if (steadyMs - this.#openedMs > 2 * LONGEST_WAIT_MS) this.#failures = 0;
    host.count("links_broken");
    const details = { portal: this.#portalLink.name, url: pageUrl(this.#portalLink.to), reason: reason.slice(0, 200) };
    if (this.#failures === 0) host.log("warn", "a portal has lost its world", details);
    const waitMs = Math.min(LONGEST_WAIT_MS, TIMES.retryMs * 2 ** this.#failures++) * (0.5 + host.random() / 2);
    this.#timer = this.#member.timers.after(waitMs, () => this.#dial());
  }
}
