// The present quest, an arrow that points the way, and the controls for a new hero.
import type { PaintedScene } from "marchland/canvas";
import { QUESTS } from "../tables.ts";
import { bar, find, h, live } from "./dom.ts";
import { coins } from "./items.ts";
import { placeOf } from "./map.ts";
import { distance, type Realm } from "./realm.ts";
import { DEPTH, PIXELS, type Stage } from "./stage.ts";

/** What a new player needs to know for each of the first quests. */
const HELP = matchMedia("(pointer: coarse)").matches
  ? ["Drag to walk. Follow the arrow.", "Open the bag, and pick it.", "Hold Attack, and use Frost and Blast."]
  : ["WASD to walk, click to attack. Follow the arrow.", "B opens your bag.", "2 slows foes, and 3 knocks them back."];

export function showGoal(client: Realm, stage: Stage, map: () => PaintedScene | null): void {
  const card = live(
    "div#goal.card",
    () => [client.me.state.quest, client.me.state.progress] as const,
    ([index, progress]) => {
      const quest = QUESTS[index];
      if (!quest) return [h("h3", "All quests done"), "Found a guild, and climb the ranks."];
      return [
        h("h3.row", h("span.grow", `Quest ${index + 1} of ${QUESTS.length}`), coins(quest.gold)),
        quest.text,
        quest.count > 1 && bar("goal", progress, quest.count, `${progress} / ${quest.count}`),
        progress === 0 && HELP[index] && h("small", HELP[index]),
      ];
    },
  );
  find("right").append(card);

  const arrow = stage.add.triangle(0, 0, 0, 0, 9, 4, 0, 8, 0xffd45e).setStrokeStyle(1, 0x3d2b2e).setDepth(DEPTH.air);
  stage.everyFrame(() => {
    const { me } = client;
    const where = QUESTS[me.state.quest]?.where ?? "";
    const place = placeOf(map(), where);
    const isMarker = map()?.scene.markers.some(({ name }) => name === where);
    arrow.setVisible(!!place && distance(place, me) > (isMarker ? 6 : 11));
    if (!place) return;
    const [angle, reach] = [Math.atan2(place.y - me.y, place.x - me.x), 40 + Math.sin(stage.time.now / 180) * 2];
    arrow.setPosition(me.x * PIXELS + Math.cos(angle) * reach, me.y * PIXELS - 8 + Math.sin(angle) * reach);
    arrow.setRotation(angle);
  });
}
