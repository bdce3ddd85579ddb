import { type StepResult, type StepStart, toExactJson } from "../../protocol/wire/step-report.ts";
import type { Movement, StepContext } from "../../space/movement/movement.ts";
import type { RegionEntity } from "../entity.ts";

/** While the input stays the same, one step in this many is reported, so that the reports cover several seconds. */
const STEADY_STEPS = 4;

/** The input of each entity's last step that could have been reported. */
const lastInputs = new WeakMap<RegionEntity, string>();

/**
 * The entity's movement. If the client of the player who steers it has asked for reports, a custom step also tells that
 * client what it did.
 */
export function reportedMovement(entity: RegionEntity, { player }: RegionEntity): Movement {
  const movement = entity.type.movement!;
  if (movement.recipe || !player?.stepsToReport) return movement;
  const step: Movement["step"] = (body, input, context) => {
    const { slide, terrain, collider: _, ...data } = context;
    const slides: StepResult["slides"] = [];
    const heights: StepResult["heights"] = terrain && [];
    const recording: StepContext = {
      ...data,
      slide(moved, ...rest): void {
        const call = [moved.x, moved.y, ...rest];
        context.slide(moved, ...rest);
        slides.push([call, moved.x, moved.y]);
      },
      terrain: terrain && {
        heightAt(x, y): number {
          const height = terrain.heightAt(x, y);
          heights!.push([[x, y], height]);
          return height;
        },
      },
    };
    const [start, before] = [toExactJson({ body, input, data } satisfies StepStart), toExactJson(body)];
    const returned = movement.step(body, input, recording);
    const inputJson = toExactJson(input);
    const isSteadyTurn = entity.tick % STEADY_STEPS === 0 && toExactJson(body) !== before;
    if (isSteadyTurn || lastInputs.get(entity) !== inputJson) {
      const result = toExactJson({ body, data, slides, heights } satisfies StepResult);
      player.tell({ step: { type: entity.type.index, start, result } });
      player.stepsToReport--;
    }
    lastInputs.set(entity, inputJson);
    return returned;
  };
  return { ...movement, step };
}
