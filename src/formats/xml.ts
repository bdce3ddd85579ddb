import { SaxesParser } from "saxes";
import { quote } from "../base/errors.ts";
import { refuse, shown } from "./files.ts";

const MAX_ELEMENTS = 2_000_000;
const MAX_DEPTH = 256;

export interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: XmlElement[];
  /** Its own text, without that of its children. */
  text: string;
  readonly line: number;
}

/**
 * Returns the root element. Entities that a DOCTYPE declares are never expanded or fetched. With `hasSecrets`, an error
 * does not quote the text.
 */
export function parseXml(text: string, file: string, { hasSecrets = false } = {}): XmlElement {
  const parser = new SaxesParser();
  const document: XmlElement = { name: "", attributes: {}, children: [], text: "", line: 1 };
  const open = [document];
  let elements = 0;
  let line = 1;
  let ended = false;
  const fail = (cause: string): never => refuse(`${shown(file)}, line ${parser.line}, column ${parser.column}`, cause);
  const addText = (more: string): void => {
    open.at(-1)!.text += more;
  };

  parser.on("error", (error) => {
    const cause = error.message.replace(/^\d+:\d+: |\.$/g, "").slice(0, 120);
    if (ended) fail(`the XML is cut short (${cause})`);
    if (hasSecrets) fail(`invalid XML: ${cause}`);
    const near = text.slice(Math.max(0, parser.position - 24), parser.position).trim();
    fail(`invalid XML at ${quote(near)}: ${cause}`);
  });
  parser.on("opentagstart", () => {
    line = parser.line;
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (++elements > MAX_ELEMENTS) fail(`more than ${MAX_ELEMENTS} XML elements`);
    if (open.length > MAX_DEPTH) fail(`elements are nested more than ${MAX_DEPTH} deep`);
    const element: XmlElement = { name, attributes, children: [], text: "", line };
    open.at(-1)!.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);

  parser.write(text);
  ended = true;
  parser.close();
  return document.children[0]!;
}
