import { InputError, quote } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { hashText } from "../../base/random.ts";
import { checkSync } from "../../base/sync.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import type { UntypedVisitor } from "../../game/triggers.ts";
import { createDraft } from "../../schema/drafts.ts";
import type { Plain } from "../../schema/field.ts";
import type { Zone } from "../map.ts";
import { checkInstanceKey, type Space } from "../space.ts";
import type { Area } from "./area.ts";

/** A place that counts its players. */
export interface Capacity {
  /** Unique in the world. */
  readonly name: string;
  readonly capacity: number;
  /** The space that it is in. For an instance: its template, and the key. */
  readonly space: string;
  readonly key: string | null;
  /** The one instance that will do, for a player who is going back to it. */
  readonly only: string | null;
}

/** The space that a reservation is for, or why it was refused. */
export type CapacityAnswer = { readonly space: string } | "full" | "gone";

export function capacityOfSpace(space: Space, key: string | null): Capacity | null {
  const { template, options } = space;
  const { capacity = Infinity } = options;
  if (key === null && capacity === Infinity) return null;
  const only = space.key === null ? null : space.name;
  return { name: capacityNameOfSpace(template, key), capacity, space: template, key, only };
}

export function capacityNameOfSpace(template: string, key: string | null): string {
  return key === null ? `space/${template}` : `space/${template}#${key}`;
}

/** A zone's name may be of any length. */
export function capacityNameOf(space: string, areaKey: string): string {
  return `${areaKey.slice(0, 4)}/${space}/${hashText(areaKey).toString(36)}${hashText(areaKey, 1).toString(36)}`;
}

export function capacityOfArea(space: string, { key, capacity }: Area): Capacity | null {
  return capacity === null ? null : { name: capacityNameOf(space, key), capacity, space, key: null, only: null };
}

/** Runs game code under the eye of a member's monitor. */
type Watch = <T>(where: string, code: () => T) => T;

/** Asks the game's own code about one player. That code gets a draft of the state, and a throw is a refusal. */
export class Guards {
  readonly #rules: Rules;
  readonly #visitor: UntypedVisitor;
  readonly #reportError: (where: string, error: unknown) => void;
  readonly #watch: Watch;

  constructor(
    rules: Rules,
    id: Id,
    userId: string,
    state: Plain,
    reportError: (where: string, error: unknown) => void,
    watch: Watch = (_, code) => code(),
  ) {
    const type = typeOfEntity(rules.catalog, id)!;
    this.#rules = rules;
    this.#visitor = { id, type: type.name, userId, state: createDraft(type.state, state, { checkRunning: () => {} }) };
    this.#reportError = reportError;
    this.#watch = watch;
  }

  /** `zone` is null for the guard of a whole space. */
  admits(guard: string | null | undefined, zone: Zone | null): boolean {
    if (guard === null || guard === undefined) return true;
    const guards = this.#rules.world.options.guards ?? {};
    try {
      const answer: unknown =
        Object.hasOwn(guards, guard) &&
        checkSync(this.#watch(`guards.${guard}`, () => guards[guard]!(this.#visitor as never, zone)));
      if (typeof answer === "boolean") return answer;
      throw new InputError(`a guard must give true or false, not ${quote(answer)}`);
    } catch (error) {
      this.#reportError(`guards.${guard}`, error);
      return false;
    }
  }

  /** Which instance of a template the player gets when none is named. Null if the game's function failed. */
  keyFor({ template, options: { instance } }: Space): string | null {
    try {
      return typeof instance === "function"
        ? checkInstanceKey(
            checkSync(this.#watch(`spaces.${template}.instance`, () => instance(this.#visitor as never))),
          )
        : this.#visitor.id;
    } catch (error) {
      this.#reportError(`spaces.${template}.instance`, error);
      return null;
    }
  }
}
