// Spells, warnings, sparks and floating numbers. They are plain shapes, which both of Phaser's renderers draw.
import type Phaser from "phaser";
import { h } from "./dom.ts";
import { pin } from "./labels.ts";
import { distance, type Point, type Realm } from "./realm.ts";
import { DEPTH, PIXELS, type Stage } from "./stage.ts";

const ICE = [0x7fe3ff, 0xc9f7ff, 0xffffff];
const FIRE = [0xee6a2c, 0xffae3b, 0xffe478];
const DUST = [0x55536e, 0xaaadb8, 0xded6c5];
const GOLD = [0xf7cd55, 0xfff2ac, 0xffffff];
const BLOOD = [0xde5a4c, 0xffffff];
const CAPTIONS = { damage: "#", hurt: "−#", heal: "+#", gold: "+# gold", xp: "+# xp" };
/** Rewards float beside the hero, by so many metres, to leave the fight in view. */
const SIDES: Record<string, number> = { gold: -1.7, xp: 1.6 };
const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;

export function drawEffects(client: Realm, stage: Stage): void {
  function play(shape: Phaser.GameObjects.Shape, duration: number, change: object): void {
    stage.tweens.add({ targets: shape, duration, ease: "Cubic.out", ...change, onComplete: () => shape.destroy() });
  }
  const FADE = { alpha: { value: 0, ease: "Cubic.in" } };

  const disc = ({ x, y }: Point, metres: number, color: number, alpha: number) =>
    stage.add.circle(x * PIXELS, y * PIXELS, metres * PIXELS, color, alpha).setDepth(DEPTH.ground);

  function wave(at: Point, metres: number, colors: number[], ms: number): void {
    for (const [i, color] of colors.entries()) {
      const ring = disc(at, metres * (1 - i * 0.25), color, 0.3).setStrokeStyle(2, color);
      play(ring.setScale(0.2), ms, { scale: { value: 1, duration: 250 }, ...FADE });
    }
  }

  function sparks(at: Point, metres: number, colors: number[], count: number, rise = 0): void {
    for (let i = 0; i < count; i++) {
      const [angle, reach] = [Math.random() * 2 * Math.PI, (0.4 + Math.random() * 0.6) * metres * PIXELS];
      const size = 2 + (i % 2);
      const spark = stage.add.rectangle(at.x * PIXELS, at.y * PIXELS - 6, size, size, colors[i % colors.length]);
      const to = { x: spark.x + Math.cos(angle) * reach, y: spark.y + Math.sin(angle) * reach - rise * PIXELS };
      play(spark.setDepth(DEPTH.air), 400 + Math.random() * 400, { ...to, ...FADE });
    }
  }

  function icicles(at: Point, metres: number): void {
    for (let i = 0; i < 16; i++) {
      const reach = Math.sqrt((i + 0.5) / 16) * metres * 0.92;
      const [x, y] = [(at.x + Math.cos(i * 2.4) * reach) * PIXELS, (at.y + Math.sin(i * 2.4) * reach) * PIXELS];
      const spike = stage.add.triangle(x, y, 0, 14, 3, i % 6, 6, 14, ICE[1 + (i % 2)]).setStrokeStyle(1, 0x3f9fd0);
      play(spike.setOrigin(0.5, 1).setDepth(y).setScale(1, 0), 1400, { scaleY: { value: 1, duration: 200 }, ...FADE });
    }
  }

  const shake = (at: Point, strength: number): unknown =>
    !isCalm && distance(at, client.me) < 10 && stage.cameras.main.shake(160, strength);

  client.onEvent("effect", ({ kind, radius, seconds, ...at }) => {
    // A hidden tab draws no frames, so its effects would pile up.
    if (document.hidden) return;
    if (kind === "frost") {
      wave(at, radius, ICE.slice(0, 2), 1400);
      icicles(at, radius);
      sparks(at, radius, ICE, 16);
    } else if (kind === "blast" || kind === "slam") {
      wave(at, radius, kind === "blast" ? FIRE : DUST, 600);
      sparks(at, radius * 1.2, kind === "blast" ? FIRE : DUST, 40);
      shake(at, kind === "blast" ? 0.0006 : 0.002);
    } else if (kind === "warning") {
      play(disc(at, radius, 0xe0352d, 0.18).setStrokeStyle(1.5, 0xff5a4d), seconds * 1000, { alpha: 1 });
      play(disc(at, radius, 0xe0352d, 0.35).setScale(0), seconds * 1000, { scale: 1, ease: "Linear" });
    } else if (kind === "levelUp") {
      wave(at, 2, GOLD, 900);
      sparks(at, 1.4, GOLD, 36, 2);
    } else sparks(at, kind === "death" ? 1.5 : 0.7, kind === "death" ? DUST : BLOOD, kind === "death" ? 14 : 5);
  });

  client.onEvent("floated", ({ on, amount, kind, x, y }) => {
    if (document.hidden) return;
    const target = client.entities.get(on) ?? { x, y };
    const spread = client.entities.get(on)?.type === "boss" ? 4 : 1.2;
    const at = {
      x: target.x + (SIDES[kind] ?? (Math.random() - 0.5) * spread),
      y: target.y + (Math.random() * spread) / 3,
    };
    const number = h("div", h(`div.number.${kind}`, CAPTIONS[kind].replace("#", String(amount))));
    setTimeout(pin(stage, number, at, SIDES[kind] ? 0.4 : 1.2), 1000);
    if (kind === "damage") sparks(target, 0.8, GOLD, 4);
    if (kind === "hurt" && on === client.me.id) shake(target, 0.0008);
  });
}
