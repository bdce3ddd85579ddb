import type { MapPlace } from "../protocol/wire/inspector.ts";

function entriesOf({ kind, value, source }: MapPlace): [string, unknown][] {
  const { name } = value;
  return Object.entries<unknown>({
    name,
    kind,
    source,
    ...("class" in value && value.class && { class: value.class }),
    ...("to" in value && { to: value.to }),
    ...("features" in value && value.features),
  }).concat(Object.entries(("properties" in value && value.properties) || {}));
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/**
 * Returns the matching properties as text, or null unless the place matches every term of the query. `name=value`
 * matches a property of that name whose value contains the text. Any other term is searched for in both names and
 * values. Case is ignored.
 */
export function match(place: MapPlace, query: string): string | null {
  const entries = entriesOf(place).map(([name, value]) => [name, textOf(value)] as const);
  const met: string[] = [];
  for (const term of query.toLowerCase().match(/(?:[^\s"]|"[^"]*"?)+/g) ?? []) {
    const [wanted = "", ...rest] = term.replaceAll('"', "").split("=");
    const found = entries.find(([name, text], index) => {
      if (rest.length > 0) return name.toLowerCase() === wanted && text.toLowerCase().includes(rest.join("="));
      // Every place has the first three entries, so match only their values.
      return `${index < 3 ? "" : name} ${text}`.toLowerCase().includes(wanted);
    });
    if (!found) return null;
    if (entries.indexOf(found) >= 3) met.push(found[1].startsWith("{") ? found[0] : found.join("="));
  }
  return met.join(" ");
}
