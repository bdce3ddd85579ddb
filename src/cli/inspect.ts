import { oneLine } from "../base/errors.ts";
import type { Environment } from "../game/environment.ts";
import type { Rules } from "../game/rules.ts";
import type { Point } from "../geometry/shapes.ts";
import { Walls } from "../geometry/walls.ts";
import type { Plain } from "../schema/field.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import { describeRegion, type RegionInfo } from "../space/grid/regions.ts";
import type { Door, Features, Portal, Zone } from "../space/map.ts";
import { nameOfCell } from "../space/rooms/compass.ts";
import type { RoomRules, RoomView } from "../space/rooms/types.ts";
import type { Space } from "../space/space.ts";
import { environmentAt } from "../space/zones/environment.ts";
import { snapshotOfMap } from "../space/zones/zone-set.ts";
import { writeSvg } from "./svg.ts";
import { loadWorldFile } from "./world-file.ts";

export interface InspectFlags {
  readonly at?: Point;
  readonly unit?: number;
  readonly json?: boolean;
  readonly svg?: string;
}

interface SpaceReport {
  readonly name: string;
  /** It is made into instances. */
  readonly template: boolean;
  readonly dimensions: 2 | 3;
  readonly terrain: boolean;
  readonly rooms: Pick<RoomRules, "size" | "seed" | "extent" | "wrap"> | null;
  readonly features: Features;
  readonly unit: number;
  readonly bounds: Space["map"]["bounds"];
  readonly walls: number;
  readonly wallSources: readonly { source: string; walls: number }[];
  /** `source` is null if nothing marks the start. */
  readonly start: { position: number[]; source: string | null };
  readonly regions: readonly (Omit<RegionInfo, "box"> & { handle: string | null })[];
  readonly zones: readonly Omit<Zone, "shape">[];
  readonly markers: readonly { name: string; class: string; position: number[] }[];
  readonly boundaries: readonly Boundary[];
  readonly doors: readonly Omit<Door, "shape">[];
  readonly portals: readonly Omit<Portal, "key">[];
}

interface PointReport {
  readonly region: string | null;
  readonly zones: readonly string[];
  readonly blocked: boolean;
  /** The sources of the walls at the point. */
  readonly blockedBy: readonly string[];
  readonly height: number;
  readonly environment: Environment & Plain;
  readonly room?: RoomView & { readonly properties: Plain };
}

export async function inspectCommand(file: string, { at, unit, json, svg }: InspectFlags): Promise<void> {
  const { rules, warnings } = await loadWorldFile(file, unit);
  const spaces = [...rules.atlas.spaces.values()].map(reportSpace);
  const services = rules.catalog.types.flatMap(({ name, isService, indexes }) => (isService ? { name, indexes } : []));
  const point = at && reportPoint(rules, at);
  if (svg !== undefined) writeSvg(svg, [...rules.atlas.spaces.values()]);
  if (json) return console.log(JSON.stringify({ spaces, services, warnings, at: point }, null, 2));
  const lines = [
    ...spaces.flatMap(spaceLines),
    ...services.flatMap(({ name, indexes }) => [`service ${name}`, listLine("indexes", indexes)]),
    ...(at && point ? pointLines(at, point) : []),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
  console.log(lines.map(oneLine).join("\n"));
}

function reportSpace({ name, grid, map, isTemplate, dimensions, baseTerrain, entry }: Space): SpaceReport {
  return {
    name,
    template: isTemplate,
    dimensions,
    terrain: baseTerrain !== null,
    rooms: map.rooms
      ? { size: map.rooms.size, seed: map.rooms.seed, extent: map.rooms.extent, wrap: map.rooms.wrap }
      : null,
    features: map.features,
    unit: grid.unit,
    bounds: map.bounds,
    walls: map.walls.length,
    wallSources: (map.wallSources?.() ?? []).map(({ source, walls }) => ({ source, walls: walls.length })),
    start: { position: [entry.x, entry.y, entry.z ?? 0], source: map.entrySource ?? null },
    regions: (grid.regions ?? []).map(({ box: _, ...region }) => {
      return { ...region, handle: grid.handleOf(region)?.toString() ?? null };
    }),
    zones: map.zones.map(({ shape: _, ...zone }) => zone),
    markers: map.markers.map(({ name, class: kind, x, y, z }) => ({ name, class: kind, position: [x, y, z] })),
    boundaries: map.boundaries ?? [],
    doors: [
      ...map.doors.map(({ name, to, properties }) => ({ name, to, properties })),
      ...(map.sphericalDoors ?? []).map((door) => ({ properties: {}, ...door })),
    ],
    portals: (map.portals ?? []).map(({ key: _, ...portal }) => portal),
  };
}

function reportPoint(rules: Rules, { x, y }: Point): PointReport {
  const { grid, walls, rooms, map } = rules.atlas.first;
  const room = rooms?.get(rooms.cellAt({ x, y, z: 0 }));
  const plan = snapshotOfMap(rules, rules.atlas.first);
  return {
    region: grid.regionAt(x, y)?.name ?? null,
    zones: plan.zones.at(x, y).map(({ zone }) => zone.name),
    blocked: walls.blocked(x, y) || room?.closed === true,
    blockedBy: (map.wallSources?.() ?? []).flatMap((each) =>
      new Walls(each.walls, null).blocked(x, y) ? each.source : [],
    ),
    height: (grid.contains(x, y) && rules.atlas.first.naturalTerrain()?.heightAt(x, y)) || 0,
    environment: environmentAt(rules.catalog, plan, x, y, room?.features),
    ...(room && { room: { ...rooms!.viewOf(room), properties: room.properties } }),
  };
}

function listLine(what: string, names: readonly string[]): string {
  const distinct = [...new Set(names)].filter(Boolean);
  return `  ${what}: ${names.length}${distinct.length > 0 ? ` (${distinct.join(", ")})` : ""}`;
}

function spaceLines(report: SpaceReport): string[] {
  const { name, template, unit, bounds, regions, terrain, features, boundaries, walls, zones, markers, doors } = report;
  const size = bounds ? `(${bounds.minX}, ${bounds.minY}) to (${bounds.maxX}, ${bounds.maxY})` : "without end";
  const { start } = report;
  const unmarked = bounds ? "in the largest open area, since nothing marks it" : "since nothing marks it";
  const rounded = (point: readonly number[]): string => point.map((metres) => Number(metres.toFixed(3))).join(", ");
  const nameOf = (named: { name: string }): string => named.name;
  const leading = (way: { name: string; to: string }): string => `${way.name} to ${way.to}`;
  return [
    `${template ? "template" : "space"} ${name}: ${regions.length > 0 ? `in units of` : `${size}, in regions of`} ${unit} m`,
    ...regions.map((region) => `  region ${describeRegion(region)}`),
    ...(report.rooms ? [`  rooms of ${report.rooms.size} m, from the seed ${JSON.stringify(report.rooms.seed)}`] : []),
    ...(terrain ? [`  terrain${features.water ? `, with water at ${features.water.height} m` : ""}`] : []),
    ...boundaries.map(({ name, reaction, radius, center }) => {
      return `  ${name}: ${reaction}, ${radius} m around (${rounded(center)})`;
    }),
    `  walls: ${walls}`,
    ...report.wallSources.map((each) => `    ${each.walls} from ${each.source}`),
    `  start: (${rounded(start.position.slice(0, report.dimensions))}), ${start.source === null ? unmarked : `from ${start.source}`}`,
    listLine("zones", zones.map(nameOf)),
    listLine("markers", markers.map(nameOf)),
    listLine("doors", doors.map(leading)),
    ...(report.portals.length > 0 ? [listLine("portals", report.portals.map(leading))] : []),
  ];
}

function pointLines({ x, y }: Point, report: PointReport): string[] {
  const { region, zones, blocked, blockedBy, height, environment, room } = report;
  const { fog, sounds } = environment;
  const urls = sounds.map(({ url }) => url);
  return [
    `at (${x}, ${y}): ${blocked ? "blocked" : "free"}, ${region === null ? "in no region" : `in region ${region}`}`,
    ...blockedBy.map((source) => `  wall from ${source}`),
    `  height: ${Number(height.toFixed(3))} m`,
    ...(room
      ? [`  room ${nameOfCell(room)}: ${room.biome}, with exits ${room.exits.join(" ")}. ${room.description}`]
      : []),
    listLine("zones", zones),
    listLine("sounds", urls),
    `  fog: ${fog ? `from ${fog.near} m to ${fog.far} m` : "none"}`,
  ];
}
