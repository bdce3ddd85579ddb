import { typeOfId } from "../../base/ids.ts";
import { shapeContains } from "../../geometry/shapes.ts";
import { type EntityRecord, locationOf } from "../../protocol/rows/entities.ts";
import { indexKeyOf } from "../../protocol/rows/rows.ts";
import type { PeerEntry } from "../../protocol/wire/voice.ts";
import type { Space } from "../../space/space.ts";
import { snapshotOfMap, ZoneSet } from "../../space/zones/zone-set.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { VoiceBot } from "../simulator/voice-bot.ts";
import type { Finding } from "./convergence.ts";

const MODES_BY_RANK = ["stage", "silent", "mediaServer", "room", "open"];
/** Gateways break ties by up to this much. */
const TIE_METRES = 0.002;

/** A player who has joined voice, as its worker has it. */
interface Speaker {
  readonly bot: VoiceBot;
  readonly record: EntityRecord;
  readonly space: Space;
  readonly at: ReturnType<typeof locationOf>;
  readonly group: { readonly key: string; readonly mode: string; readonly onStage: boolean } | null;
  readonly muted: boolean;
  readonly blocked: readonly unknown[];
}

/** What the rules allow for one player's call with another. */
interface Terms extends Omit<PeerEntry, "id"> {
  readonly metres: number;
  readonly mayBegin: boolean;
}

/**
 * In a world that has come to rest, compares the clients' peers with what follows from the workers' entities, pair by
 * pair, with none of the gateway's code. Hysteresis allows several answers, so it checks what they all have in common.
 */
export class VoiceAudit {
  readonly #cluster: Cluster;
  readonly #bots: () => readonly VoiceBot[];

  constructor(cluster: Cluster, bots: () => readonly VoiceBot[]) {
    this.#cluster = cluster;
    this.#bots = bots;
  }

  *findings(): Iterable<Finding> {
    const records = new Map<string, EntityRecord>(this.#cluster.residents().map(({ record }) => [record.id, record]));
    const bots = this.#bots().filter(({ id, channel }) => channel.joined && records.has(id));
    const all = bots.map((bot) => this.#speakerOf(bot, records.get(bot.id)!));
    for (const own of all) {
      const { id, channel } = own.bot;
      const wrong = (how: string, ...others: string[]): Finding => ["voice", `${id} ${how}`, id, ...others];
      const { group, peers } = channel;
      const expected = own.group && [own.group.mode, own.group.onStage, own.muted];
      if (String(group && [group.mode, group.onStage, group.muted]) !== String(expected)) {
        yield wrong(`has the group ${JSON.stringify(group)}, and not ${expected}`);
      }
      for (const peer of peers.keys()) {
        if (!bots.some((bot) => bot.id === peer)) yield wrong(`has a call with ${peer}, who has not joined`, peer);
      }
      for (const other of all) {
        const fault = other !== own && this.#faultOf(own, other, all);
        if (fault) yield wrong(`${fault} ${other.bot.id}`, other.bot.id);
      }
    }
  }

  #faultOf(own: Speaker, other: Speaker, all: readonly Speaker[]): string | null {
    const { group, peers } = own.bot.channel;
    const [entry, terms] = [peers.get(other.bot.id), this.#termsOf(own, other)];
    const sharesId = group?.id === other.bot.channel.group?.id;
    if (sharesId !== (own.group?.key === other.group?.key)) return "has a group id that does not fit that of";
    if (!terms) return entry ? "has a forbidden call with" : null;
    const freePlaces = (a: Speaker, b: Speaker, metres: number): number => {
      const isBroadcast = (to: Speaker): boolean => a.group!.onStage !== to.group?.onStage;
      const { maxPeers, maxListeners } = a.space.voice!;
      const calls = all.filter((to) => a.bot.channel.peers.has(to.bot.id) && isBroadcast(to) === isBroadcast(b));
      const better = calls.filter((to) => (distance(a, to) + 1) / 2 <= metres + 1 + TIE_METRES);
      return (isBroadcast(b) && a.group!.onStage ? maxListeners : maxPeers) - better.length;
    };
    if (!entry) {
      const isDue =
        terms.mayBegin && freePlaces(own, other, terms.metres) > 0 && freePlaces(other, own, terms.metres) > 0;
      return isDue ? "lacks a call with" : null;
    }
    if (entry.pending || !other.bot.channel.peers.has(own.bot.id)) return "has a one-sided call with";
    if (freePlaces(own, other, Infinity) < 0) return "has too many calls, such as with";
    const fits = entry.send === terms.send && entry.hear === terms.hear && entry.fades === terms.fades;
    return fits ? null : `has the wrong terms, ${JSON.stringify(entry)}, with`;
  }

  #termsOf(own: Speaker, other: Speaker): Terms | null {
    const { group, space } = own;
    if (!group || group.key !== other.group?.key || group.mode === "mediaServer") return null;
    const metres = distance(own, other);
    if (!this.#accepts(own, other, metres) || !this.#accepts(other, own, metres)) return null;
    const [isOnStage, isOtherOnStage] = [group.onStage, other.group.onStage];
    const send = !own.muted && !(isOtherOnStage && !isOnStage);
    const hear = !other.muted && !(isOnStage && !isOtherOnStage);
    const fades = group.mode === "open" && !isOnStage && !isOtherOnStage;
    const range = group.mode === "room" ? 512 : fades ? space.voice!.radius : space.viewRadius;
    if (!(send || hear) || metres > Math.min(1.25 * range, range + 8)) return null;
    const hasWall = (a: Speaker, b: Speaker): boolean => space.obstacles.cast(a.at, b.at, a.at.z, 0) < 1;
    const isWalledOff = fades && space.voice!.walls && (hasWall(own, other) || hasWall(other, own));
    return { send, hear, fades, metres, mayBegin: metres <= range && !isWalledOff };
  }

  #accepts(viewer: Speaker, { record }: Speaker, metres: number): boolean {
    const type = typeOfId(record.id);
    const rule = this.#cluster.rules.world.behaviours.get(type)?.visible ?? (() => true);
    if (viewer.blocked.includes(record.id)) return false;
    try {
      const looker = { ...viewer.record, type: typeOfId(viewer.record.id) };
      return rule({ ...record, type, distance: metres }, looker) === true;
    } catch {
      // A rule that throws hides its entity, and the gateway has logged the error.
      return false;
    }
  }

  #speakerOf(bot: VoiceBot, record: EntityRecord): Speaker {
    const { atlas, world } = this.#cluster.rules;
    const at = locationOf(record);
    const space = atlas.space(at.space);
    const { muted = "", blocked = "" } = world.behaviours.get(typeOfId(record.id))?.voice ?? {};
    const own = { muted: record.state[muted] === true, blocked: (record.state[blocked] ?? []) as unknown[] };
    return { bot, record, at, space, group: space.voice && this.#groupAt(space, at), ...own };
  }

  #groupAt(space: Space, at: Speaker["at"]): Speaker["group"] {
    const { rules, storage } = this.#cluster;
    const zoneSet = new ZoneSet(rules, snapshotOfMap(rules, rules.atlas.space(space.template)));
    zoneSet.update([...storage.rows.peekAll()].filter(({ indexKey }) => indexKey === indexKeyOf.zoneEdits(space.name)));
    const cell = space.rooms?.cellAt(at);
    const zones = zoneSet.snapshot.zones.items
      .filter(({ shape }) => shapeContains(shape, at.x, at.y))
      .map(({ key, zone: { name, priority, features, properties, class: kind } }) => {
        const shorthand = String(properties.silent) === "true" ? "silent" : /^(room|stage)$/.exec(kind)?.[0];
        return { name: name || key, priority, mode: features.voice ?? shorthand ?? "" };
      })
      .sort((a, b) => b.priority - a.priority || MODES_BY_RANK.indexOf(a.mode) - MODES_BY_RANK.indexOf(b.mode));
    const layers = [
      ...zones,
      { name: JSON.stringify(cell), mode: String(cell && space.rooms!.get(cell)?.features.voice) },
      { name: "", mode: space.map.features.voice ?? "" },
      { name: "", mode: "open" },
    ].filter(({ mode }) => MODES_BY_RANK.includes(mode));
    const { mode, name } = layers.find((layer) => layer.mode !== "stage")!;
    const key = JSON.stringify([space.name, cell?.z, mode, mode !== "open" && name]);
    return mode === "silent" ? null : { key, mode, onStage: layers[0]!.mode === "stage" };
  }
}

function distance({ at: a, space }: Speaker, { at: b }: Speaker): number {
  return Math.hypot(a.x - b.x, a.y - b.y, Math.sqrt(space.depth) * (a.z - b.z));
}
