import type { Properties, Property } from "../map.ts";

/**
 * Reads one of the properties that Marchland defines. The name is matched ignoring case, and blank text counts as
 * absent.
 */
export function settingOf(properties: Properties, name: string): Property | undefined {
  const key = Object.keys(properties).find((each) => each.trim().toLowerCase() === name.toLowerCase());
  const value = key === undefined ? undefined : properties[key];
  return typeof value === "string" ? value.trim() || undefined : (value ?? undefined);
}

export function isOnRequest(properties: Properties): boolean {
  return String(settingOf(properties, "onRequest")).toLowerCase() === "true";
}

export function namesIn(list: Property | undefined): string[] {
  const names = Array.isArray(list) ? list.map(String) : String(list ?? "").split(",");
  return [...new Set(names.map((name) => name.trim()).filter(Boolean))];
}
