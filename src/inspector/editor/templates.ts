import type { EditableSpace, PlaceKind } from "../../protocol/wire/inspector.ts";
import type { Features, Properties } from "../../space/map.ts";
import { namesIn } from "../../space/zones/settings.ts";

const plant = { count: 30, minHeight: 3, maxHeight: 6 };

/** The initial value of a new item in each list within a feature. */
export const ITEMS = {
  sounds: { url: "sound.ogg", volume: 1, loop: true },
  trees: { name: "oak", ...plant },
  plants: { name: "grass", count: 400, minHeight: 0.3, maxHeight: 0.6, color: [0.4, 0.6, 0.2] },
  forests: { name: "forest", seed: 1, windSpeed: 0, windDirection: [1, 0, 0], trees: [{ name: "oak", ...plant }] },
} as const;

/** The initial value of each new feature. */
export const FEATURES: Required<Features> = {
  fog: { near: 2, far: 20, color: [0.8, 0.84, 0.88] },
  ambientLight: { color: [0.6, 0.6, 0.8] },
  directionalLight: { direction: [0.5, 0.3, -0.8], diffuse: [1, 0.9, 0.7], specular: [1, 1, 1] },
  sounds: [ITEMS.sounds],
  forests: [ITEMS.forests],
  grass: { name: "grass", seed: 1, plants: [ITEMS.plants] },
  water: { height: 0.2 },
  voice: "room",
};

/** Ready-made sets of the properties that Marchland acts on, by their labels in the menu. */
export function templatesOf(
  kind: PlaceKind,
  { destinations, guards, features }: EditableSpace["names"],
): Record<string, Properties> {
  if (kind === "marker") return { Entrance: { entrance: true } };
  const access = { Capacity: { capacity: 10 }, ...(guards[0] && { Guard: { guard: guards[0] } }) };
  if (kind === "door") return { "Opens on request": { onRequest: true }, ...access };
  const [instanceName = "", ...marker] = destinations.find((to) => to.includes("#"))?.split("#") ?? [];
  return {
    "Message on entering": { onEnter: "enterMessage", enterMessage: "Welcome!" },
    "Message on leaving": { onLeave: "leaveMessage", leaveMessage: "Farewell!" },
    "Instance entry": { onEnter: "instanceEntry", instanceName, locMarker: marker.join("#") },
    ...access,
    ...Object.fromEntries(features.map((name) => [`The game's ${name}`, { [name]: "" }])),
  };
}

/**
 * Adds a template's properties. Existing properties are kept, ignoring case, and a trigger is appended to those already
 * listed.
 */
export function withTemplate(properties: Properties, template: Properties): Properties {
  const merged = { ...properties };
  for (const [name, value] of Object.entries(template)) {
    const own = Object.keys(properties).find((key) => key.toLowerCase() === name.toLowerCase());
    if (own === undefined) merged[name] = value;
    else if (/^on(Enter|Leave)$/.test(name)) merged[own] = [...new Set([...namesIn(merged[own]), value])].join(", ");
  }
  return merged;
}
