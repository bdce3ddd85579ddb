import { InputError, quote } from "../../base/errors.ts";
import { type Id, serviceId } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import { keyOf, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { charactersOf, type UserRecord } from "../../protocol/rows/users.ts";
import { capacityNameOfSpace } from "../../space/zones/access.ts";
import type { WorldRecord } from "../migrate/stored-world.ts";
import type { AdminContext } from "./context.ts";

/** Which services and instances are one user's own. That includes those of types and templates that a deploy has hidden. */
export class UserKeys {
  readonly user: string;
  readonly characters: readonly Id[];
  readonly #rules: Rules;
  readonly #serviceTypes: readonly string[];
  readonly #spaces: readonly string[];
  readonly #keyedByUser: ReadonlySet<string>;

  private constructor(rules: Rules, stored: WorldRecord | undefined, user: string, record: UserRecord | undefined) {
    const { catalog, atlas, world } = rules;
    const { revisions = [], keyedByUser = [] } = stored ?? {};
    const kinds = revisions.flatMap((revision) => Object.entries(revision.kinds));
    const serviceTypes = [
      ...catalog.types.flatMap(({ name, isService }) => (isService ? name : [])),
      ...kinds.flatMap(([name, kind]) => (kind === "service" ? name : [])),
    ];
    this.user = user;
    this.characters = charactersOf(record).map(({ id }) => id);
    this.#rules = rules;
    this.#serviceTypes = [...new Set(serviceTypes)];
    this.#spaces = [
      ...new Set([...atlas.spaces.keys(), ...revisions.flatMap(({ spaces }) => Object.keys(spaces ?? {}))]),
    ];
    this.#keyedByUser = new Set([...(world.options.keyedByUser ?? []), ...keyedByUser]);
  }

  static async read(context: AdminContext, user: string, record?: UserRecord): Promise<UserKeys> {
    return new UserKeys(context.rules, (await context.row<WorldRecord>(WORLD_KEY))?.value, user, record);
  }

  /** The ids that the user's services have, whether or not they exist. */
  get services(): Id[] {
    return this.#serviceTypes.flatMap((type) => this.keysIn(type).map((key) => serviceId(type, key)));
  }

  /** The keys that the rows of the user's open instances have, whether or not they exist. */
  get instanceRows(): string[] {
    return this.#spaces.flatMap((name) => this.keysIn(name).map((key) => keyOfInstance(name, key)));
  }

  /** The keys that make a service of this type, or an instance of this template, the user's own. */
  keysIn(typeOrTemplate: string): string[] {
    const { options, setup } = this.#rules.world;
    // A guest's id is random, so no other key equals it by chance.
    const isKeyedByUser = this.#keyedByUser.has(typeOrTemplate) || (!options.keyedByUser && !setup.auth);
    return [...(isKeyedByUser ? [this.user] : []), ...this.characters];
  }

  /** Throws if something has the user's id as its key, and the game has not said whether that makes it the user's. */
  async checkDeclared(context: AdminContext): Promise<void> {
    const [{ user }, { options, setup }] = [this, this.#rules.world];
    if (options.keyedByUser || !setup.auth) return;
    const rows = await context.read([
      ...this.#serviceTypes.map((type) => keyOf.entity(serviceId(type, user))),
      ...this.#spaces.map((name) => keyOfInstance(name, user)),
    ]);
    const names = [...this.#serviceTypes, ...this.#spaces].filter(
      (name, index) => rows[index] && !this.#keyedByUser.has(name),
    );
    if (names.length === 0) return;
    throw new InputError(
      `${quote(user)} is also the key of: ${names.join(", ")}. List the types whose keys are user ids in the world's ` +
        `keyedByUser, such as ${JSON.stringify(names)}, or give [] if there are none. Nothing was changed`,
    );
  }
}

function keyOfInstance(template: string, key: string): string {
  return keyOf.capacity(capacityNameOfSpace(template, key));
}
