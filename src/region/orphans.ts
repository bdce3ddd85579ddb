import { InputError, messageOf } from "../base/errors.ts";
import { checkSync } from "../base/sync.ts";
import { typeOfEntity } from "../game/catalog.ts";
import type { Rules } from "../game/rules.ts";
import { newRecord } from "../protocol/rows/entities.ts";
import type { DurableRecord } from "../protocol/rows/rows.ts";
import type { Plain } from "../schema/field.ts";
import type { Location } from "../space/atlas.ts";
import { Call } from "./call.ts";
import { RegionEntity } from "./entity.ts";
import { LiveMe } from "./me.ts";
import type { Region } from "./region.ts";

/** What would be lost with the entity, so it must not seem to succeed. */
const NEEDS_LIFE = [
  ...["after", "task", "move", "chase", "face", "travel", "travelBack", "step", "useDoor", "ride"],
  ...["kick", "setProfile"],
];

function despawnedError(what: string): InputError {
  return new InputError(`it has despawned, so ${what}. Check me.despawned, and spawn or send what has come back`);
}

/** `me` in the `returned` handler of an entity that has despawned. */
class DespawnedMe extends LiveMe {
  readonly #knowsState: boolean;

  constructor(call: Call, knowsState: boolean) {
    super(call);
    this.#knowsState = knowsState;
    for (const method of NEEDS_LIFE) {
      const refuse = (): never => {
        throw despawnedError(`me.${method} can do nothing`);
      };
      Object.assign(this, { [method]: refuse });
    }
  }

  override get despawned(): boolean {
    return true;
  }

  override get state(): Plain {
    if (this.#knowsState) return super.state;
    throw despawnedError("its state is gone");
  }
}

/** Where the message was sent from, or the entry of that space if the region has been removed. Null if the space is gone. */
export function homeOfOrphan({ atlas }: Rules, { sender }: DurableRecord): { at: Location; region: string } | null {
  if (!sender || !atlas.has(sender.at.space)) return null;
  const at = atlas.regionOf(sender.at) === undefined ? atlas.start(0, sender.at.space) : sender.at;
  const region = atlas.regionOf(at);
  return region === undefined ? null : { at, region };
}

/** Runs `returned` for a sender that has despawned, all or nothing. Gives why it failed, or null if it did not. */
export function returnToDespawned(
  region: Region,
  { from, sender }: DurableRecord,
  at: Location,
  receipt: unknown,
): string | null {
  const { rules } = region.site;
  const type = typeOfEntity(rules.catalog, from);
  const returned = type && rules.world.behaviours.get(type.name)?.returned;
  if (!returned) return "its sender has no returned handler";
  const entity = new RegionEntity(rules, newRecord(from, at, sender?.state ?? type.state.initial(), null), null);
  entity.present = false;
  const call = new Call(region, entity);
  const knowsState = Boolean(sender?.state);
  try {
    checkSync(returned(new DespawnedMe(call, knowsState), receipt));
    call.keepState();
    if (call.changedState) throw despawnedError("a change to its state would be lost");
  } catch (error) {
    region.site.blame(`${type.name}.returned`, from, error);
    return `the returned handler of its sender failed: ${messageOf(error)}`;
  } finally {
    call.over = true;
  }
  // What it sends carries its state on, as a message of the handler that despawned it does.
  call.despawning = knowsState;
  for (const effect of call.effects) effect();
  return null;
}
