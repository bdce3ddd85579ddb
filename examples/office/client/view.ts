import { type PaintedScene, paintScene } from "marchland/canvas";
import type { Client, Entity, Scene } from "marchland/client";
import { EARSHOT_METRES, type game } from "../game.ts";
import { drawBubble, drawCat, drawPerson, drawTag, occupancy } from "./figures.ts";
import type { Session } from "./session.ts";

/** The maps' pixels to a metre. */
const PIXELS = 16;
const BUBBLE_MS = 7000;
const RETRY_MS = 2000;
const HEAD_PIXELS = 24;
/** A map that scrolls goes this much further down, so that the toolbar never hides the player. */
const TOOLBAR_PIXELS = 24;

type Point = { readonly x: number; readonly y: number };

/** Draws what the client holds on a 2D canvas. */
export class View {
  readonly #pen: CanvasRenderingContext2D;
  readonly #client: Client<typeof game>;
  readonly #bubbles = new WeakMap<object, { text: string; untilMs: number }>();
  readonly #lastPlaces = new WeakMap<object, Point>();
  #backdrop: PaintedScene | null = null;
  #camera = new DOMMatrix();

  constructor(canvas: HTMLCanvasElement, { client, signal }: Session) {
    this.#pen = canvas.getContext("2d")!;
    this.#client = client;
    const load = async (): Promise<void> => {
      const { name } = client.space;
      try {
        const backdrop = await paintScene(await client.scene(), { pixelsPerMetre: PIXELS });
        if (client.space.name === name) this.#backdrop = backdrop;
      } catch (error) {
        console.error(error);
        if (!signal.aborted) setTimeout(load, RETRY_MS);
      }
    };
    client.onSpace(() => {
      this.#backdrop = null;
      void load();
    });
    client.onMapChange(load);
    client.onEvent("said", ({ by, text }) => {
      const speaker = by && client.entities.get(by);
      if (speaker) this.#bubbles.set(speaker, { text, untilMs: performance.now() + BUBBLE_MS });
    });
  }

  /** The offset from the player to a pointer, in metres. */
  towards({ offsetX, offsetY }: PointerEvent): Point {
    const at = new DOMPoint(offsetX * devicePixelRatio, offsetY * devicePixelRatio).matrixTransform(
      this.#camera.inverse(),
    );
    return { x: at.x / PIXELS - this.#client.me.x, y: at.y / PIXELS - this.#client.me.y };
  }

  /** Where the top of a person's head is on the canvas, in CSS pixels. */
  overHead({ x, y }: Point): Point {
    const at = this.#camera.transformPoint({ x: x * PIXELS, y: y * PIXELS - HEAD_PIXELS });
    return { x: at.x / devicePixelRatio, y: at.y / devicePixelRatio };
  }

  /** `tiles` has the people whose name is on a tile above their head, with that tile's height in CSS pixels. */
  draw(now: number, tiles: ReadonlyMap<string, number>): void {
    const [pen, { me, entities }] = [this.#pen, this.#client];
    const { canvas } = pen;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    if (!this.#backdrop) return;
    const { scene, below, above } = this.#backdrop;
    // A whole number keeps the pixels square.
    const scale = Math.round((canvas.clientWidth > below.width * 2.5 ? 3 : 2) * devicePixelRatio);
    const margin = below.height * scale > canvas.height ? TOOLBAR_PIXELS : 0;
    const [left, top] = [
      follow(me.x, below.width, canvas.width, scale),
      follow(me.y, below.height + margin, canvas.height, scale),
    ];
    this.#camera = new DOMMatrix([scale, 0, 0, scale, left, top]);
    pen.setTransform(this.#camera);
    Object.assign(pen, { imageSmoothingEnabled: false, textAlign: "center" });

    pen.drawImage(below, 0, 0);
    if (!me.state.room && !me.state.onStage) this.#drawEarshot(scene);
    for (const { name, class: kind, shape } of scene.zones) {
      if ((kind !== "door" && kind !== "stage") || shape.kind !== "polygon") continue;
      const [x = 0, y = 0, right = 0] = shape.points;
      this.#at({ x: (x + right) / 2, y }, () => drawTag(pen, name, kind === "door" ? 7 : 35, "#6a58c0"));
    }
    const all = [...entities.values()].sort((a, b) => a.y - b.y);
    for (const it of all) this.#at(it, () => this.#drawFigure(it, now));
    pen.drawImage(above, 0, 0);
    for (const portal of scene.portals) this.#shadeBeside(portal, below.width);
    for (const it of all) if (!tiles.has(it.id)) this.#at(it, () => this.#drawLabel(it));
    for (const it of all) {
      const bubble = this.#bubbles.get(it);
      const label = tiles.has(it.id) ? (tiles.get(it.id)! * devicePixelRatio) / scale + 1 : 9;
      if (bubble && bubble.untilMs > now) this.#at(it, () => drawBubble(pen, bubble.text, -HEAD_PIXELS - label));
    }
  }

  #at({ x, y }: Point, draw: () => void): void {
    this.#pen.save();
    this.#pen.translate(x * PIXELS, y * PIXELS);
    draw();
    this.#pen.restore();
  }

  #drawFigure(it: Entity<typeof game>, now: number): void {
    const last = this.#lastPlaces.get(it) ?? it;
    this.#lastPlaces.set(it, { x: it.x, y: it.y });
    const stride = Math.hypot(it.x - last.x, it.y - last.y) > 0.002 ? Math.sin(now / 70) : 0;
    if (it.type === "person") drawPerson(this.#pen, it, stride);
    if (it.type === "cat") drawCat(this.#pen, it.heading, stride);
  }

  #drawLabel(it: Entity<typeof game>): void {
    if (it.type === "person")
      drawTag(this.#pen, it.state.name, -28, it.id === this.#client.me.id ? "#6a58c0" : undefined);
    if (it.type === "sign") drawTag(this.#pen, `${it.state.room}  ${occupancy(it.state)}`, 2);
  }

  /** Draws how far the player's voice carries: a circle that excludes the rooms, the stage and the garden beyond the window. */
  #drawEarshot({ zones, portals }: Scene): void {
    const [pen, { me }] = [this.#pen, this.#client];
    const rooms = zones.flatMap((zone) =>
      ["room", "stage"].includes(zone.class) && zone.shape.kind === "polygon" ? `M${zone.shape.points}Z` : [],
    );
    const top = Math.max(0, ...portals.map(({ y }) => y));
    const circle = new Path2D();
    circle.arc(me.x, me.y, EARSHOT_METRES, 0, 2 * Math.PI);
    pen.save();
    pen.scale(PIXELS, PIXELS);
    pen.clip(new Path2D(`M0 ${top}H1000V1000H0Z${rooms.join("")}`), "evenodd");
    Object.assign(pen, { fillStyle: "#ffffff24", strokeStyle: "#6a58c070", lineWidth: 0.05 });
    pen.fill(circle);
    pen.stroke(circle);
    pen.restore();
  }

  /**
   * Dims the part of the garden that cannot be seen from here through the window. The server sends no entities from
   * that part.
   */
  #shadeBeside({ x, y, opening }: Scene["portals"][number], width: number): void {
    const [pen, { me }] = [this.#pen, this.#client];
    const sight = (edge: number, atY: number): string => `${me.x + ((edge - me.x) * (me.y - atY)) / (me.y - y)} ${atY}`;
    const [left, right, sill] = [x - opening! / 2, x + opening! / 2, y - 1];
    const cone = `M${sight(left, sill)} ${sight(left, 0)} ${sight(right, 0)} ${sight(right, sill)}Z`;
    const garden = `M0 0H${width / PIXELS}V${sill}H0Z`;
    pen.save();
    pen.scale(PIXELS, PIXELS);
    pen.clip(new Path2D(garden));
    pen.fillStyle = "#262a3a60";
    pen.fill(new Path2D(garden + cone), "evenodd");
    pen.restore();
  }
}

/** Scrolls the map along one axis, keeping the player centred until the edge of the map is reached. */
function follow(metres: number, mapPixels: number, screen: number, scale: number): number {
  const spare = screen - mapPixels * scale;
  return Math.round(spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, screen / 2 - metres * PIXELS * scale)));
}
