import { InputError, quote } from "../../base/errors.ts";
import { typeOfId } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { Store } from "../../ports/store.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { nameIn } from "../../protocol/rows/rows.ts";

/** What a store remembers of its game, so that another game cannot take it over. */
export interface GameIdentity {
  readonly name: string | null;
  readonly players: readonly string[];
  readonly spaces: readonly string[];
}

export function identityOf({ world, catalog, atlas }: Rules): GameIdentity {
  const players = catalog.types.filter(({ player }) => player).map(({ name }) => name);
  return { name: world.options.name ?? null, players, spaces: [...atlas.spaces.keys()] };
}

/** Works out the identity from the entities, for a store of format 2, which does not record it. */
export async function identityOfRows(store: Store): Promise<GameIdentity> {
  const [players, spaces] = [new Set<string>(), new Set<string>()];
  for await (const { key, value } of store.scan()) {
    if (nameIn(key, "entity") === null) continue;
    const { id, player, space } = value as EntityRecord;
    if (player) players.add(typeOfId(id));
    spaces.add(space.split("#")[0]!);
  }
  return { name: null, players: [...players].sort(), spaces: [...spaces].sort() };
}

/**
 * Throws unless the game is the stored one, in any version. A stored game without a name goes by that of its first
 * space, and is also recognised by having a type of player and a space in common.
 */
export function checkSameGame(stored: GameIdentity, game: GameIdentity): void {
  const shares = (part: "players" | "spaces"): boolean =>
    stored[part].length === 0 || stored[part].some((name) => game[part].includes(name));
  const name = stored.name ?? stored.spaces[0];
  if (game.name === name || (stored.name === null && shares("players") && shares("spaces"))) return;
  const what =
    stored.name === null ? `with the spaces ${stored.spaces.slice(0, 5).map(quote).join(", ")}` : quote(name);
  throw new InputError(
    `the store holds another game, ${what}. Give this game a store of its own, with --data or --store. ` +
      `If it is a new version of that game, put name: ${quote(name)} in setup.world({ … }). The data is unchanged.`,
  );
}
