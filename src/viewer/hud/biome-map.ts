import type { Client, RoomDetails } from "../../client/index.ts";
import { element } from "./hud.ts";

/** How many rooms the map shows in each direction. */
const REACH = 11;
const SIDE = 2 * REACH + 1;
const CELL_PIXELS = 12;

/** A minimap of the biomes around the player, with north up and a dot for each player in view. */
export class BiomeMap {
  readonly #client: Client;
  readonly #canvas = element("biome-map") as HTMLCanvasElement;
  #drawn: { readonly room: RoomDetails; readonly dots: string } | null = null;

  constructor(client: Client) {
    this.#client = client;
    this.#canvas.width = this.#canvas.height = SIDE * CELL_PIXELS;
  }

  update(): void {
    const { room, me, entities } = this.#client;
    this.#canvas.toggleAttribute("hidden", !room);
    if (!room) return;
    const others = [...entities.values()]
      .filter((entity) => entity.player && entity !== me)
      .map(
        ({ latest }) => [Math.floor(latest.x / room.size) - room.x, Math.floor(latest.y / room.size) - room.y] as const,
      );
    const dots = others.join();
    if (room === this.#drawn?.room && dots === this.#drawn.dots) return;
    this.#drawn = { room, dots };

    const context = this.#canvas.getContext("2d")!;
    context.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    for (let row = 0; row < SIDE; row++) {
      for (let column = 0; column < SIDE; column++) {
        const biome = this.#client.biomeAt(room.x + column - REACH, room.y + REACH - row);
        if (!biome) continue;
        context.fillStyle = `rgb(${biome.color.map((part) => Math.round(part * 255)).join()})`;
        context.fillRect(column * CELL_PIXELS, row * CELL_PIXELS, CELL_PIXELS, CELL_PIXELS);
      }
    }
    for (const [east, north] of others) dot(context, east, north, "#ffffff");
    dot(context, 0, 0, "#ffd45e");
  }
}

function dot(context: CanvasRenderingContext2D, east: number, north: number, color: string): void {
  context.beginPath();
  context.arc((REACH + east + 0.5) * CELL_PIXELS, (REACH - north + 0.5) * CELL_PIXELS, CELL_PIXELS / 2, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: color, strokeStyle: "#26212e", lineWidth: 3 });
  context.fill();
  context.stroke();
}
