import type { LiveClient } from "../../client/client.ts";
import type { Client } from "../../client/types.ts";
import type { PeerEntry } from "../../protocol/wire/voice.ts";
import { VoiceChannel } from "../../voice/channel.ts";
import type { Cluster } from "./cluster.ts";

const POLL_MS = 500;

/** Takes part in voice as a page does, but without media. It reports any signal that it should not have received. */
export class VoiceBot {
  readonly client: Client;
  readonly channel: VoiceChannel;
  /** The players whose signals have arrived. */
  readonly heardFrom = new Set<string>();

  constructor({ timeline, journal }: Cluster, client: Client) {
    this.client = client;
    // The channel forgets its peers as soon as the bot leaves, while signals from them may still be on their way.
    let peers: readonly PeerEntry[] = [];
    (client as never as LiveClient).controls.add(({ voice }) => {
      peers = voice?.peers ?? peers;
    });
    this.channel = new VoiceChannel(client as never as LiveClient, () => timeline.now, {
      changed() {},
      ice() {},
      signal: (from, text) => {
        const { id } = this;
        this.heardFrom.add(from);
        if (peers.some(({ id }) => id === from) && text === `${from} to ${id}`) return;
        journal.violate("voice", `${id} got the signal "${text}" from ${from}, which is not its peer's`, id, from);
      },
    });
    this.channel.setJoined(true);
    const stop = timeline.every(POLL_MS, () => (client.status === "closed" ? stop() : this.channel.poll()));
  }

  get id(): string {
    return (this.client as never as LiveClient).me.id;
  }

  /** As a cheat would, it signals every player that it sees, and not only its peers. */
  signalEverybody(): void {
    const players = [...this.client.entities.values()].flatMap(({ id, player }) => (player ? id : []));
    for (const id of new Set([...players, ...this.channel.peers.keys()]))
      this.channel.signal(id, `${this.id} to ${id}`);
  }
}
