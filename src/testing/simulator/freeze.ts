import type { EntityType } from "../../game/catalog.ts";
import { type Behaviour, HANDLER_GROUPS, type Handler, SINGLE_HANDLERS } from "../../game/handlers/behaviour.ts";
import type { Rules } from "../../game/rules.ts";
import type { Movement } from "../../space/movement/movement.ts";

/**
 * The same rules, except that no handler runs and nothing moves while `frozen` says so. With `settling`, the handlers
 * of durable messages and their receipts go on, and so do those of answers.
 */
export function freezable(rules: Rules, frozen: () => boolean, settling: boolean): Rules {
  const still = (handler: Handler | undefined, result?: object): Handler | undefined =>
    handler && ((me, argument) => (frozen() ? result : handler(me, argument)));

  const stillMovement = (movement: Movement): Movement => ({
    ...movement,
    step(body, input, context) {
      if (frozen()) body.vx = body.vy = body.vz = 0;
      else movement.step(body, input, context);
    },
  });

  const stillBehaviour = (type: EntityType, behaviour: Behaviour): Behaviour => {
    const singles = SINGLE_HANDLERS.map((name) => {
      const goesOn = settling && (name === "delivered" || name === "returned");
      return [name, goesOn ? behaviour[name] : still(behaviour[name])];
    });
    const groups = HANDLER_GROUPS.map((group) => {
      const handlers = Object.entries(behaviour[group] ?? {}).map(([name, handler]) => {
        const goesOn = settling && ((group === "messages" && type.durable.has(name)) || group === "answers");
        // An answer without fields has the initial value of each.
        return [name, goesOn ? handler : still(handler, group === "requests" ? {} : undefined)];
      });
      return [group, Object.fromEntries(handlers)];
    });
    return { ...behaviour, ...Object.fromEntries([...singles, ...groups]) };
  };

  const types = rules.catalog.types.map((type) => ({
    ...type,
    movement: type.movement && stillMovement(type.movement),
  }));
  const catalog = { ...rules.catalog, types, byName: new Map(types.map((type) => [type.name, type])) };
  const behaviours = new Map(
    [...rules.world.behaviours].map(([name, behaviour]) => [
      name,
      stillBehaviour(catalog.byName.get(name)!, behaviour),
    ]),
  );
  return { ...rules, catalog, world: { ...rules.world, game: { ...rules.world.game, catalog }, behaviours } };
}
