import { quote } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";
import type { RegionReading } from "./reading.ts";

const HEADING = /^\[([^\]]*)\]\s*([;#].*)?$/;

export interface IniSetting {
  /** As the file spells it. */
  readonly key: string;
  readonly value: string;
  readonly line: number;
}

export interface Section {
  readonly name: string;
  readonly line: number;
  /** By key in lower case. */
  readonly settings: Map<string, IniSetting>;
}

export function hasSection(text: string): boolean {
  return linesOf(text).some((line) => HEADING.test(line));
}

export function parseIni(text: string, file: string, { warnings, totals }: RegionReading): Section[] {
  const fileName = shown(file);
  const lines = linesOf(text);
  if (!lines.some((line) => line.startsWith("["))) {
    refuse(fileName, "it has no section, so no region; a region begins with a line such as [My Region]");
  }
  const sections = new Map<string, Section>();
  let section: Section | undefined;
  for (const [index, content] of lines.entries()) {
    if (content === "" || content.startsWith(";") || content.startsWith("#")) continue;
    const line = index + 1;
    const place = `${fileName}, line ${line}`;
    if (content.startsWith("[")) {
      totals.spend("regions", 1, place);
      const name = HEADING.exec(content)?.[1]?.trim() ?? refuse(place, `expected [a name], not ${quote(content)}`);
      const earlier = sections.get(name);
      if (earlier) warnings.add(place, `the section ${quote(name)} replaces the one at line ${earlier.line}`);
      section = { name, line, settings: new Map() };
      sections.set(name, section);
      continue;
    }
    totals.spend("keys", 1, place);
    const [key, value] = keyAndValue(content, place);
    if (!section) warnings.add(place, `${quote(key)} comes before any section, so it is ignored`, file);
    else if (!section.settings.has(key.toLowerCase())) section.settings.set(key.toLowerCase(), { key, value, line });
  }
  return [...sections.values()];
}

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.trim());
}

/** Error messages omit the value, since it may be a password. */
function keyAndValue(content: string, place: string): [string, string] {
  const equals = content.search(/[=;]/);
  if (equals < 1 || content[equals] !== "=") {
    refuse(place, `expected "key = value" in the line that begins ${quote(/^.[\w.]*/su.exec(content)![0])}`);
  }
  const key = content.slice(0, equals).trim();
  const rest = content.slice(equals + 1);
  let quoted = false;
  let end = 0;
  for (; end < rest.length && (quoted || rest[end] !== ";"); end++) if (rest[end] === '"') quoted = !quoted;
  if (quoted && rest.trimStart().startsWith('"')) refuse(place, `the value of ${quote(key)} has no closing quote`);
  const value = rest.slice(0, end).trim();
  return [key, /^("[^"]*"|'[^']*')$/.test(value) ? value.slice(1, -1) : value];
}
