import { readdirSync } from "node:fs";
import path from "node:path";
import { quote } from "../../base/errors.ts";
import type { Properties, Property } from "../../space/map.ts";
import { isFile, resolveFrom, shown } from "../files.ts";
import { classNamed, isZeroUnset } from "./classes.ts";
import { MAX_NESTING } from "./limits.ts";
import type { Reading } from "./model.ts";
import { TiledNode } from "./node.ts";
import { folded, overlay, type PropertyScope, readProperties } from "./properties.ts";

export const PROJECT_EXTENSION = ".tiled-project";

/** What a class is given to, in the words of a project's `useAs`. */
export type ClassUse = "map" | "layer" | "object" | "tile" | "property";

interface ProjectClass {
  readonly name: string;
  readonly node: TiledNode;
  /** Undefined in a project of Tiled 1.8, whose classes may be used anywhere. */
  readonly uses: readonly string[] | undefined;
  readonly members: ReadonlyMap<string, TiledNode>;
  /** Read on first use, so that a fault in a class that no map uses does no harm. */
  defaults?: { readonly properties: Properties; readonly size: number };
}

/** The classes of the Tiled project that a folder's maps belong to. A map holds only what differs from their defaults. */
export class Project {
  readonly #scope: PropertyScope;
  readonly #reading: Reading;
  /** By name, and also in lower case, since a class is typed by hand. */
  readonly #classes = new Map<string, ProjectClass>();
  readonly #unfinished = new Set<string>();

  constructor(home: string, reading: Reading) {
    this.#scope = { home, project: this };
    this.#reading = reading;
    for (const node of findProject(home, reading)?.list("propertyTypes", "class") ?? []) {
      if (node.choice("type", ["class", "enum"]) !== "class") continue;
      const members = new Map(Array.from(node.list("members", "member"), (member) => [member.text("name"), member]));
      const name = node.text("name").trim();
      const found = { name, node, members, uses: textsOf(node, "useAs")?.map(folded) };
      this.#classes.set(name, found);
      if (!this.#classes.has(folded(name))) this.#classes.set(folded(name), found);
    }
  }

  /** `saved`, over the defaults of the class if the project lets it be used in one of these ways. */
  withDefaults(className: string, uses: readonly ClassUse[], saved: Properties, place: string): Properties {
    const found = this.#classNamed(className);
    if (!found || (found.uses && !uses.some((use) => found.uses!.includes(use)))) return saved;
    found.defaults ??= this.#readDefaults(found);
    this.#reading.budget.spend("values inherited from classes", found.defaults.size, place);
    return overlay([found.defaults.properties, saved]);
  }

  /** A member's declaration, which has the type that a JSON map leaves out. */
  member(className: string, name: string): TiledNode | undefined {
    return this.#classNamed(className)?.members.get(name);
  }

  #classNamed(name: string): ProjectClass | undefined {
    return name === "" ? undefined : (this.#classes.get(name.trim()) ?? this.#classes.get(folded(name)));
  }

  #readDefaults({ name, node }: ProjectClass): NonNullable<ProjectClass["defaults"]> {
    if (this.#unfinished.has(name)) node.fail("it has itself as a member");
    if (this.#unfinished.size > MAX_NESTING) node.fail(`classes are nested more than ${MAX_NESTING} deep`);
    this.#unfinished.add(name);
    const all = readProperties(node.inner("members", { properties: node.get("members") }), this.#scope);
    this.#unfinished.delete(name);
    const shipped = classNamed(name);
    // A member must have a value, so an empty one stands for "not set", unless it overrides a default of Marchland's.
    const isSet = ([member, value]: [string, Property]): boolean =>
      value !== "" && value !== null && Boolean(value || shipped?.[member]?.value || !isZeroUnset(member));
    const properties = Object.fromEntries(Object.entries(all).filter(isSet));
    return { properties, size: sizeOf(properties) };
  }
}

function textsOf(node: TiledNode, key: string): string[] | undefined {
  const list = node.get(key);
  if (list === undefined || (Array.isArray(list) && list.every((item) => typeof item === "string"))) return list;
  node.fail(`${key} must be a list of texts`);
}

function sizeOf(value: Property): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce((sum: number, part) => sum + sizeOf(part), 1);
}

/** A map does not name its project, so this looks beside the map and then upwards, as far as a repository's root. */
function findProject(home: string, { projects, warnings }: Reading): TiledNode | undefined {
  for (let folder = home; ; folder = path.dirname(folder)) {
    const names = namesIn(folder);
    // macOS leaves a hidden "._" copy beside a file.
    const files = names.filter((name) => name.toLowerCase().endsWith(PROJECT_EXTENSION) && !name.startsWith("._"));
    const all = files
      .map((name) => path.join(folder, name))
      .filter(isFile)
      .map((file) => projects.get(file) ?? projects.set(file, TiledNode.open(file, "project")).get(file)!);
    const owners = all.filter((project) => mayHold(project, home));
    const [first, second] = owners.length === 0 && folder === home ? all : owners;
    if (second) {
      const cause = `its classes are used, and not those of ${quote(path.basename(second.file))} beside it`;
      warnings.add(shown(first!.file), cause);
    }
    if (first || names.includes(".git") || folder === path.dirname(folder)) return first;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** False if the project lists its folders, and `home` is in none of them. */
function mayHold(project: TiledNode, home: string): boolean {
  const folders = textsOf(project, "folders") ?? [];
  if (folders.length === 0) return true;
  return folders.some((each) => path.relative(resolveFrom(project.file, each), home).split(path.sep)[0] !== "..");
}
