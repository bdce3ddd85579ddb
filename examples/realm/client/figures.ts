// Heroes, monsters and townspeople: an animated sprite, a shadow and a label for each.
import Phaser from "phaser";
import { MONSTERS } from "../tables.ts";
import { bar, h, live } from "./dom.ts";
import { pin } from "./labels.ts";
import { distance, near, type Realm, type Seen } from "./realm.ts";
import { DEPTH, PIXELS, type Stage } from "./stage.ts";

type Being = Seen<"hero" | "monster" | "boss" | "npc">;

/** How tall a figure is, in metres, if it is not a person. */
const HEIGHTS: Record<string, number> = { slime: 1.1, wolf: 1.3, spider: 1.1 };
const ROLES = { shopkeeper: "Shop", auctioneer: "Auction house", dungeonKeeper: "Dungeon" };
const ATTACK_FRAME = 4;
/** Faster than anybody walks, in m/s. */
const DASHING = 10;

function labelOf(client: Realm, being: Being): HTMLElement {
  if (being.type === "npc") return h("div.tag.npc", being.state.name, h("small", ROLES[being.state.role]));
  // A boss has its name and health at the top of the page.
  if (being.type === "boss") return h("div");
  const health = () => being.state.health < being.state.maxHealth && [being.state.health, being.state.maxHealth];
  const meter = live("div", health, (shown) => [shown && bar(being.player ? "health" : "foe", shown[0]!, shown[1]!)]);
  if (being.type !== "hero") {
    const { name, level } = MONSTERS[being.state.kind];
    const isNamed = () => distance(being, client.me) < 5;
    return h(
      "div.tag.monster",
      live("div", isNamed, (named) => [named && `${name} · ${level}`]),
      meter,
    );
  }
  const kinship = () =>
    being.id === client.me.id ? "me" : client.me.state.companions.includes(being.id) ? "friend" : "";
  const title = live(
    "div",
    () => ({ name: being.state.name, guild: being.state.guildName, style: kinship() }),
    ({ name, guild, style }) => [guild && h("small", `‹${guild}›`), h(`b.${style}`, name)],
  );
  return h("div.tag", title, meter);
}

function addFigure(client: Realm, stage: Stage, being: Being) {
  const sheet = being.type === "hero" ? being.state.job : being.type === "npc" ? being.state.role : being.state.kind;
  const scale = sheet === "warden" ? 2 : 1;
  const sprite = stage.add.sprite(0, 0, sheet, 0).setOrigin(0.5, 0.88).setScale(scale);
  const width = being.type === "boss" ? 40 : 15;
  const shadow = stage.add.ellipse(0, 0, width, width * 0.4, 0x23284a).setDepth(DEPTH.ground);
  if (being.id === client.me.id) shadow.setStrokeStyle(1, 0xffd45e);
  const hasViews = sprite.texture.frameTotal > 6;
  const isRestless = sheet === "slime" || sheet === "wraith";
  const phase = Math.random() * 4;
  let [facing, attacksUntil, trailAt] = [Math.PI / 2, 0, 0];

  const unpin = pin(stage, labelOf(client, being), being, HEIGHTS[sheet] ?? 1.7);
  const stop = stage.everyFrame(() => {
    const { now } = stage.time;
    const speed = Math.hypot(being.vx, being.vy);
    const attacks = now < attacksUntil;
    if (speed > 0.3 && !attacks) facing = Math.atan2(being.vy, being.vx);
    const row = !hasViews ? 0 : Math.abs(Math.cos(facing)) > 0.6 ? 1 : Math.sin(facing) > 0 ? 0 : 2;
    const step = speed > 0.3 || isRestless ? Math.floor(now / (speed > 3 ? 110 : 200) + phase) % 4 : 0;
    sprite
      .setFrame(row * 5 + (attacks ? ATTACK_FRAME : step))
      .setFlipX((row === 1 || !hasViews) && Math.cos(facing) < 0);
    sprite.setPosition(being.x * PIXELS, being.y * PIXELS).setDepth(sprite.y);
    shadow.setPosition(sprite.x, sprite.y);
    const isSlowed = "slowed" in being.state && being.state.slowed;
    shadow.setFillStyle(isSlowed ? 0x7fe3ff : 0x23284a, isSlowed ? 0.8 : 0.3);
    if (speed > DASHING && now > trailAt) {
      trailAt = now + 30;
      fade(0.5, {});
    }
  });

  /** Leaves a copy of the sprite, which fades away. */
  function fade(alpha: number, change: object): void {
    const copy = stage.add.image(sprite.x, sprite.y, sheet, sprite.frame.name).setOrigin(0.5, 0.88);
    copy
      .setScale(scale)
      .setFlipX(sprite.flipX)
      .setDepth(sprite.y - 1)
      .setAlpha(alpha);
    stage.tweens.add({ targets: copy, alpha: 0, duration: 300, ...change, onComplete: () => copy.destroy() });
  }

  return {
    attack(heading: number, ms: number): void {
      [facing, attacksUntil] = [heading, stage.time.now + ms];
    },
    flinch(): void {
      sprite
        .setTint(0xffffff)
        .setTintMode(Phaser.TintModes.FILL)
        .setScale(scale * 1.12, scale * 0.9);
      stage.time.delayedCall(80, () => sprite.clearTint().setTintMode(Phaser.TintModes.MULTIPLY).setScale(scale));
    },
    remove(died: boolean): void {
      if (died) fade(1, { scaleX: scale * 1.5, scaleY: 0.1 });
      stop();
      unpin();
      sprite.destroy();
      shadow.destroy();
    },
  };
}

export function drawFigures(client: Realm, stage: Stage): void {
  const figures = new Map<string, ReturnType<typeof addFigure>>();
  for (const type of ["hero", "monster", "boss", "npc"] as const) {
    client.each(type, (being) => {
      const figure = addFigure(client, stage, being);
      figures.set(being.id, figure);
      return (reason) => {
        figures.delete(being.id);
        figure.remove(reason === "despawned");
      };
    });
  }
  client.onEvent("floated", ({ on, kind }) => (kind === "damage" || kind === "hurt") && figures.get(on)?.flinch());
  client.onEvent("effect", (effect) => {
    if (effect.kind !== "bite" && effect.kind !== "warning") return;
    const [foe] = near(client, effect.kind === "bite" ? ["monster", "boss"] : ["boss"], 12, effect);
    if (!foe) return;
    const heading = Math.atan2(effect.y - foe.y, effect.x - foe.x);
    figures.get(foe.id)?.attack(heading, Math.max(250, effect.seconds * 1000));
  });
  client.each("shot", (shot) => {
    const [shooter] = [client.me, ...near(client, ["hero"], 3, shot)]
      .filter((hero) => hero.state.job === shot.state.job && distance(hero, shot) < 3)
      .sort((a, b) => distance(a, shot) - distance(b, shot));
    if (shooter) figures.get(shooter.id)?.attack(shot.heading, 220);
  });
}
