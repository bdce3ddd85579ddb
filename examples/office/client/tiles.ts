// A tile for each person in the call, with their video and name. It floats above their head. In a meeting room, and
// for somebody who is off the screen, it is in a row at the top.
import type { Voice, VoicePeer } from "marchland/voice";
import { element, find } from "./dom.ts";
import { TEAM_COLORS } from "./figures.ts";
import { nameOf, type Session } from "./session.ts";
import type { View } from "./view.ts";

const GAP = 6;
/** The share of the way to its place that a tile goes in each frame, when another pushes it aside. */
const EASING = 0.25;
const STATES = { connecting: "connecting", connected: "", reconnecting: "reconnecting", failed: "no connection" };

const [floor, overheads, gallery] = [find("#floor"), find("#overheads"), find("#gallery")];

interface Tile {
  readonly id: string;
  /** The player's own tile shows the `Voice`. */
  readonly source: VoicePeer | Voice;
  readonly box: HTMLElement;
  readonly caption: HTMLElement;
  /** How far it has been pushed aside, in CSS pixels. */
  shift: number;
}

/** Where a tile wants the middle of its lower edge, and where it ends up. */
interface Spot {
  readonly tile: Tile;
  readonly wantedX: number;
  x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export class Tiles {
  /** The heights of the tiles that are above a head, by person. */
  readonly heights = new Map<string, number>();
  readonly #view: View;
  readonly #session: Session;
  readonly #tiles = new Set<Tile>();

  constructor(view: View, session: Session) {
    const { client, voice, signal } = session;
    this.#view = view;
    this.#session = session;
    signal.addEventListener("abort", this.#add(client.me.id, voice));
    voice.eachPeer((peer) => this.#add(peer.id, peer));
    voice.onChange(() => this.#update());
    client.onChange("person", () => this.#update());
  }

  /** Call it in each frame, after the view has been drawn. */
  place(): void {
    const { client, voice } = this.#session;
    const { clientWidth, clientHeight } = floor;
    const spots: Spot[] = [];
    this.heights.clear();
    for (const tile of this.#tiles) {
      const { id, box } = tile;
      if (box.hidden) continue;
      const person = client.entities.get(id);
      const { x, y } = person ? this.#view.overHead(person) : { x: -1, y: -1 };
      const floats = voice.group?.mode !== "room" && x > 0 && x < clientWidth && y > 0 && y < clientHeight;
      const parent = floats ? overheads : gallery;
      if (box.parentElement !== parent) parent.append(box);
      if (floats) spots.push({ tile, wantedX: x, x, y, width: box.offsetWidth, height: box.offsetHeight });
      else box.style.translate = "";
    }
    spreadOut(spots, clientWidth);
    for (const { tile, wantedX, x, y, width, height } of spots) {
      tile.shift += (x - wantedX - tile.shift) * EASING;
      tile.box.style.translate = `${Math.round(wantedX + tile.shift - width / 2)}px ${Math.max(0, y - height)}px`;
      this.heights.set(tile.id, height);
    }
  }

  /** Returns a function that removes the tile. */
  #add(id: string, source: VoicePeer | Voice): () => void {
    // The library plays the audio, so the element is muted.
    const video = Object.assign(document.createElement("video"), { autoplay: true, muted: true, playsInline: true });
    video.srcObject = source.stream;
    const caption = element("figcaption", "");
    const box = element("figure", "id" in source ? "tile" : "tile own", video, caption);
    const tile = { id, source, box, caption, shift: 0 };
    this.#tiles.add(tile);
    return () => {
      this.#tiles.delete(tile);
      video.srcObject = null;
      box.remove();
    };
  }

  #update(): void {
    const { client, voice } = this.#session;
    for (const { id, source, box, caption } of this.#tiles) {
      const isPeer = "id" in source;
      const person = client.entities.get(id);
      const name = nameOf(this.#session, id);
      // A peer that cannot be heard, such as the audience of a stage, sends nothing to show.
      box.hidden = isPeer ? !source.hear : !voice.group || voice.group.muted;
      box.dataset.initial = [...name][0];
      if (person?.type === "person") box.style.setProperty("--team", TEAM_COLORS[person.state.team]);
      box.classList.toggle("camera", source.camera && (!isPeer || source.state === "connected"));
      box.classList.toggle("speaking", source.speaking);
      box.classList.toggle("muted", !source.microphone || (!isPeer && voice.muted));
      caption.textContent = [name, isPeer && STATES[source.state]].filter(Boolean).join(" · ");
    }
  }
}

/** Pushes overlapping tiles sideways, and keeps them on the screen. */
function spreadOut(spots: Spot[], screenWidth: number): void {
  spots.sort((a, b) => a.x - b.x);
  for (let pass = 0; pass < 8; pass++) {
    for (const [index, left] of spots.entries()) {
      for (const right of spots.slice(index + 1)) {
        const overlap = (left.width + right.width) / 2 + GAP - (right.x - left.x);
        if (overlap <= 0 || left.y < right.y - right.height || right.y < left.y - left.height) continue;
        left.x -= overlap / 2;
        right.x += overlap / 2;
      }
      left.x = Math.max(left.width / 2, Math.min(screenWidth - left.width / 2, left.x));
    }
  }
}
