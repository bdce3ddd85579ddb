// Shots, loot, the gate and its lever.
import { BAG_SLOTS } from "../tables.ts";
import { h, liveText } from "./dom.ts";
import { pin } from "./labels.ts";
import type { Point, Realm } from "./realm.ts";
import { DEPTH, PIXELS, type Stage } from "./stage.ts";

export function drawProps(client: Realm, stage: Stage): void {
  function fly(shot: Point & { heading: number }, picture: string): () => void {
    const image = stage.add.image(0, 0, picture).setDepth(DEPTH.air);
    const stop = stage.everyFrame(() =>
      image.setPosition(shot.x * PIXELS, shot.y * PIXELS - 8).setRotation(shot.heading),
    );
    return () => {
      stop();
      image.destroy();
    };
  }
  client.each("shot", (shot) => fly(shot, `${shot.state.job}Shot`));
  client.each("hex", (hex) => fly(hex, "hex"));

  client.each("loot", (loot) => {
    const image = stage.add.image(loot.x * PIXELS, loot.y * PIXELS - 4, loot.state.icon).setDepth(loot.y * PIXELS);
    const bob = stage.tweens.add({
      targets: image,
      y: "-=4",
      duration: 500,
      ease: "Sine.inOut",
      yoyo: true,
      repeat: -1,
    });
    const hint = liveText("small", () => (client.me.state.bag.length < BAG_SLOTS ? "" : "Your bag is full"));
    const unpin = pin(stage, h(`div.tag.${loot.state.rarity}`, loot.state.name, hint), loot, 1);
    return () => {
      bob.remove();
      unpin();
      image.destroy();
    };
  });

  /** Its sheet runs from the first frame to the last while `isOn` holds, and otherwise back. */
  function swing(at: Point, sheet: string, originY: number, isOn: () => boolean): () => void {
    const sprite = stage.add.sprite(at.x * PIXELS, at.y * PIXELS, sheet, 0).setOrigin(0.5, originY);
    let frame = isOn() ? 4 : 0;
    const stop = stage.everyFrame(() => {
      frame = Math.max(0, Math.min(4, frame + ((isOn() ? 1 : -1) * stage.game.loop.delta) / 70));
      sprite.setFrame(Math.round(frame)).setDepth(sprite.y + 4);
    });
    return () => {
      stop();
      sprite.destroy();
    };
  }
  client.each("gate", (gate) => swing(gate, "gate", 0.78, () => !gate.state.shut));
  client.each("lever", (lever) => swing(lever, "lever", 0.85, () => lever.state.pulled));
}
