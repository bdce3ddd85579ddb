import { quote } from "../../base/errors.ts";
import { refuse } from "../files.ts";
import { parseXml, type XmlElement } from "../xml.ts";
import type { RegionReading } from "./reading.ts";
import { type Section, Sections } from "./sections.ts";

const REGION_TAG = /<([\w.-]+:)?(Nini\b|Config\s[^<]*\bsim_)/i;
/** The attributes of the older form that are not properties. */
const CONFIG_KEYS = ["sim_name", "sim_uuid", "sim_location_x", "sim_location_y"];

export function isXml(text: string): boolean {
  return text.trimStart().startsWith("<");
}

export function hasXmlRegion(text: string): boolean {
  return isXml(text) && REGION_TAG.test(text);
}

/** Reads both of OpenSimulator's forms: Nini's `Section` and `Key`, and the older `Config` with attributes. */
export function parseRegionXml(text: string, file: string, reading: RegionReading): Section[] {
  const sections = new Sections(file, reading);
  const need = (element: XmlElement, name: string): string =>
    attributeOf(element, name)?.trim() ?? refuse(sections.placeOf(element.line), `${element.name} has no ${name}`);

  const readSection = (section: XmlElement): void => {
    sections.begin(need(section, "Name"), section.line);
    for (const key of section.children.filter((child) => tagOf(child) === "key")) {
      sections.set(need(key, "Name"), need(key, "Value"), key.line);
    }
  };
  const readConfig = (config: XmlElement): void => {
    const { line, attributes } = config;
    sections.begin(need(config, "sim_name"), line);
    sections.set("Location", `${need(config, "sim_location_x")},${need(config, "sim_location_y")}`, line);
    sections.set("RegionUUID", attributeOf(config, "sim_UUID") ?? "", line);
    for (const [key, value] of Object.entries(attributes)) {
      if (!CONFIG_KEYS.includes(key.toLowerCase())) sections.set(key, value, line);
    }
  };
  const visit = (element: XmlElement): void => {
    const tag = tagOf(element);
    if (tag === "section") readSection(element);
    else if (tag === "config") readConfig(element);
    else if (["nini", "regions", "root"].includes(tag)) element.children.forEach(visit);
  };

  const root = parseXml(text, file, { hasSecrets: true });
  visit(root);
  const found = sections.list();
  if (found.length > 0) return found;
  const forms = '<Nini><Section Name="…"> or <Root><Config sim_name="…">';
  refuse(sections.placeOf(root.line), `${quote(root.name)} holds no region; a region file begins with ${forms}`);
}

function tagOf({ name }: XmlElement): string {
  return name.slice(name.indexOf(":") + 1).toLowerCase();
}

function attributeOf({ attributes }: XmlElement, name: string): string | undefined {
  return Object.entries(attributes).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}
