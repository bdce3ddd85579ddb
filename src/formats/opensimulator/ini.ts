import { quote } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";
import type { RegionReading } from "./reading.ts";
import { type Section, Sections } from "./sections.ts";

const HEADING = /^\[([^\]]*)\]\s*([;#].*)?$/;

export function hasSection(text: string): boolean {
  return linesOf(text).some((line) => HEADING.test(line));
}

export function parseIni(text: string, file: string, reading: RegionReading): Section[] {
  const lines = linesOf(text);
  if (!lines.some((line) => line.startsWith("["))) {
    refuse(shown(file), "it has no section, so no region; a region begins with a line such as [My Region]");
  }
  const sections = new Sections(file, reading);
  for (const [index, content] of lines.entries()) {
    if (content === "" || content.startsWith(";") || content.startsWith("#")) continue;
    const line = index + 1;
    const place = sections.placeOf(line);
    if (content.startsWith("[")) {
      const name = HEADING.exec(content)?.[1]?.trim() ?? refuse(place, `expected [a name], not ${quote(content)}`);
      sections.begin(name, line);
    } else sections.set(...keyAndValue(content, place), line);
  }
  return sections.list();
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
