import { quote } from "../../base/errors.ts";
import { shown } from "../files.ts";
import type { RegionReading } from "./reading.ts";

export interface SectionSetting {
  /** As the file spells it. */
  readonly key: string;
  readonly value: string;
  readonly line: number;
}

export interface Section {
  readonly name: string;
  readonly line: number;
  /** By key in lower case. */
  readonly settings: Map<string, SectionSetting>;
}

/** Collects the sections of one region file. Of two equal sections the last counts, and of two equal keys the first. */
export class Sections {
  readonly #file: string;
  readonly #reading: RegionReading;
  readonly #byName = new Map<string, Section>();
  #current: Section | undefined;

  constructor(file: string, reading: RegionReading) {
    this.#file = shown(file);
    this.#reading = reading;
  }

  placeOf(line: number): string {
    return `${this.#file}, line ${line}`;
  }

  begin(name: string, line: number): void {
    const { totals, warnings } = this.#reading;
    const place = this.placeOf(line);
    totals.spend("regions", 1, place);
    const earlier = this.#byName.get(name);
    if (earlier) warnings.add(place, `the section ${quote(name)} replaces the one at line ${earlier.line}`);
    this.#current = { name, line, settings: new Map() };
    this.#byName.set(name, this.#current);
  }

  set(key: string, value: string, line: number): void {
    const { totals, warnings } = this.#reading;
    const place = this.placeOf(line);
    totals.spend("keys", 1, place);
    const settings = this.#current?.settings;
    if (!settings) warnings.add(place, `${quote(key)} comes before any section, so it is ignored`, this.#file);
    else if (!settings.has(key.toLowerCase())) settings.set(key.toLowerCase(), { key, value, line });
  }

  list(): Section[] {
    return [...this.#byName.values()];
  }
}
