import { InputError, quote } from "../../base/errors.ts";
import { checkKeys } from "../../base/options.ts";
import type { ReadyTrigger, TriggerSubject, UntypedTrigger } from "../../game/triggers.ts";
import type { Properties, Property, Zone } from "../map.ts";
import { namesIn, settingOf } from "./settings.ts";

export interface MessageTriggerOptions {
  /**
   * Who receives the notice: with `target`, the default, only the player; with `subject`, everyone who sees the player.
   */
  readonly mode?: "target" | "subject";
  /** Properties that every notice has, unless the zone or the player overrides them. */
  readonly properties?: Properties;
  /** The names of properties that are never copied from the zone or the player. */
  readonly exclude?: readonly string[];
  /** The trigger also runs for every zone of this class. */
  readonly class?: string;
}

/**
 * Makes a trigger that sends clients a notice built from the zone's properties. It works in both `onEnter` and
 * `onLeave`.
 */
export function messageTrigger(options: MessageTriggerOptions = {}): ReadyTrigger {
  checkKeys(options, ["mode", "properties", "exclude", "class"], "the message trigger");
  const { mode = "target", properties: fixed = {}, exclude = [] } = options;
  if (mode !== "target" && mode !== "subject") {
    throw new InputError(`the message trigger's mode must be "target" or "subject", not ${quote(mode)}`);
  }
  const copy = (source: Readonly<Record<string, unknown>>, list: Property | undefined): Properties => {
    const names = list === "ALL" ? Object.keys(source) : namesIn(list).filter((name) => Object.hasOwn(source, name));
    return Object.fromEntries(
      names.filter((name) => !exclude.includes(name)).map((name) => [name, asJson(source[name])]),
    );
  };
  const send = (who: TriggerSubject, zone: Zone, regionAction: "onEnter" | "onLeave"): void => {
    const setting = (name: string): Property | undefined => settingOf(zone.properties, name);
    const kind = String(setting("messageClass") ?? "extension").toLowerCase();
    if (kind !== "extension" && kind !== "property") {
      throw new InputError(
        `the zone ${quote(zone.name)} has the messageClass ${quote(kind)}: use extension or property`,
      );
    }
    const subtype = kind === "extension" ? setting("messageExtensionType") : undefined;
    const copied = copy(zone.properties, setting("messageRegionProperties"));
    const textName = regionAction === "onEnter" ? "enterMessage" : "leaveMessage";
    // A zone's `message` is for entering, unless the zone has triggers only for leaving.
    const onlyLeaves = setting("onLeave") !== undefined && setting("onEnter") === undefined;
    const text = setting(textName) ?? (onlyLeaves && regionAction === "onLeave" ? copied.message : undefined);
    const properties = {
      ...fixed,
      ...(subtype === undefined ? {} : { ext_msg_subtype: subtype }),
      ...copied,
      ...(text === undefined ? {} : copy({ [textName]: String(text) }, "ALL")),
      ...copy(who.visibleState(mode === "target"), setting("messageObjectProperties")),
      regionAction,
    };
    who.notify({ class: kind, type: String(setting("messageType") ?? kind), mode, zone: zone.name, properties });
  };
  const trigger: UntypedTrigger = {
    types: null,
    class: options.class,
    enter: (who, zone) => send(who, zone, "onEnter"),
    leave: (who, zone) => send(who, zone, "onLeave"),
  };
  return trigger as never;
}

function asJson(value: unknown): Property {
  if (Array.isArray(value)) return value.map(asJson);
  if (typeof value !== "object" || value === null) return value as Property;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([name, each]) => [name, asJson(each)]));
}

/** Where a zone's `instanceEntry` leads. */
export function instanceEntryOf(zone: Zone): string {
  const [space, marker] = ["instanceName", "locMarker"].map((name) => settingOf(zone.properties, name));
  if (space !== undefined && marker !== undefined) return `${space}#${marker}`;
  throw new InputError(`instanceEntry needs the properties instanceName and locMarker on the zone ${quote(zone.name)}`);
}

/** Whether the zone has the trigger `instanceEntry`, and so works as a door. */
export function isInstanceEntry({ properties }: Zone): boolean {
  return namesIn(settingOf(properties, "onEnter")).includes("instanceEntry");
}

const instanceEntry: UntypedTrigger = {
  enter(who, zone, how) {
    // As with a door, a player who has just been placed in the zone must not be sent on at once.
    if (how !== "travelled" && how !== "connected") who.travel(instanceEntryOf(zone));
  },
};

const plainMessage: UntypedTrigger = messageTrigger();

export const BUILT_IN_TRIGGERS = { instanceEntry, enterMessage: plainMessage, leaveMessage: plainMessage };
