import type { Boundary } from "../../space/boundaries/boundary.ts";
import type { LevelElement } from "./element.ts";
import { Names } from "./names.ts";
import type { LevelScene } from "./scene.ts";

const REACTION_MODES = ["keep-in", "damage", "keep-out"] as const;
const USUAL_METRES = 3000;
/** Orxonox takes a thousandth of `healthDecrease` for each metre, 50 times a second. */
const HEALTH_DECREASE_PER_DAMAGE = 20;

export function boundariesOf(scene: LevelScene): Boundary[] {
  const names = new Names();
  return scene.find("SpaceBoundaries").map((element, index) => {
    const radius = element.number("maxDistance", USUAL_METRES);
    if (radius <= 0) element.reject("maxDistance", "more than 0");
    const reaction = reactionOf(element);
    if (reaction === "damage" && !element.has("healthDecrease")) element.warn("healthDecrease is absent, so 1 is used");
    if (!element.flag("active", true))
      element.warn("it is inactive, but applies, since no level events are run", "active");
    return {
      name: names.of(element, `boundary ${index + 1}`),
      center: scene.fixedFrameOf(element).position,
      radius: element.amount("maxDistance", USUAL_METRES),
      reaction,
      warnDistance: element.amount("warnDistance", USUAL_METRES),
      showDistance: element.amount("showDistance", USUAL_METRES),
      damage: element.amount("healthDecrease", 1) / HEALTH_DECREASE_PER_DAMAGE,
    };
  });
}

function reactionOf(element: LevelElement): Boundary["reaction"] {
  const wanted = "0 (keep in), 1 (damage outside) or 2 (keep out)";
  if (element.has("reactionMode") && !element.heldLua("reactionMode") && !/^\d/.test(element.text("reactionMode"))) {
    element.reject("reactionMode", wanted);
  }
  return REACTION_MODES[element.number("reactionMode", 0)] ?? element.reject("reactionMode", wanted);
}
