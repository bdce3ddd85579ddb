import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { extensionOf, isFile, refuse, shown } from "../formats/files.ts";
import { saveAtomically } from "../formats/world/save.ts";
import { type Box, boxAround, boxOfShape, boxOutline, type Point, type Shape } from "../geometry/shapes.ts";
import type { Features, Portal, Zone } from "../space/map.ts";
import type { Space } from "../space/space.ts";
import { LETTER, MARGIN, SvgSheet, text, WIDTH } from "./svg-sheet.ts";

const HEADER = 52;
const FOOTER = 44;
const LEAST_METRES = 8;

const PAGE = '<rect width="100%" height="100%" fill="#fff"/>';
const PATTERNS = `<defs>
<pattern id="fog" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="1.2" height="5" fill="#566070" fill-opacity=".5"/></pattern>
<pattern id="sound" width="7" height="7" patternUnits="userSpaceOnUse"><circle cx="3.5" cy="3.5" r="1.2" fill="#b0279b" fill-opacity=".6"/></pattern>
</defs>`;
const STYLE = `
text{font:12px sans-serif;fill:#39424e}.title{font-size:18px;font-weight:bold}.end{text-anchor:end}
.paper{fill:#eef1f4}.ground{fill:#fff;stroke:#39424e;stroke-width:1.5}.rule{fill:none;stroke:#39424e}
.region{fill:#fff;stroke:#8793a3;stroke-dasharray:6 4}.wall{fill:#a3acb9;stroke:#a3acb9;stroke-width:.5}
.fence{fill:none;stroke:#566070;stroke-width:2}.path{fill:none;stroke:#8a7550;stroke-dasharray:2 3}
.zone{fill:#1f6fd0;fill-opacity:.13;stroke:#1f6fd0}.door{fill:#c25a00;fill-opacity:.35;stroke:#c25a00;stroke-width:1.5}
.marker{fill:#12793f;stroke:#12793f;stroke-width:1.5}.entry{fill:#fff;stroke:#111;stroke-width:1.5}
.portal{fill:#8436c9;stroke:#8436c9;stroke-width:2.5}.boundary{fill:none;stroke:#c42742;stroke-width:1.5}
.fog{fill:url(#fog)}.sound{fill:url(#sound)}rect.fog,rect.sound{stroke:#1f6fd0}path.fog,circle.fog,path.sound,circle.sound{pointer-events:none}
.keep-out{fill:#c42742;fill-opacity:.15}.damage{stroke-dasharray:8 4}
.name{text-anchor:middle;paint-order:stroke;fill-opacity:1;stroke:#fff;stroke-width:3;stroke-dasharray:none;stroke-linejoin:round}
.name.region{fill:#66717f;font-style:italic}.name.boundary{fill:#c42742}`;

/** Draws each space from above, one below another. */
export function writeSvg(file: string, spaces: readonly Space[]): void {
  const path = resolve(file);
  if (existsSync(path) && extensionOf(path) !== ".svg") refuse(shown(path), "it exists, and is not an .svg file");
  if (existsSync(path) && !isOwnDrawing(path)) refuse(shown(path), "it exists, and is not a drawing that inspect made");
  let height = 0;
  const groups = spaces.map((space) => {
    const top = height + HEADER;
    const { elements, sheet } = drawSpace(space);
    height = top + sheet.height + FOOTER;
    return `<g transform="translate(0 ${top})">\n${elements.join("\n")}\n</g>`;
  });
  const root = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}">`;
  saveAtomically(path, [root, PATTERNS, `<style>${STYLE}</style>`, PAGE, ...groups, "</svg>\n"].join("\n"));
}

function isOwnDrawing(path: string): boolean {
  if (!isFile(path)) return false;
  const text = readFileSync(path, "utf8");
  return text === "" || text.includes(`</style>\n${PAGE}\n<g transform="translate(0 `);
}

function drawSpace(space: Space): { elements: string[]; sheet: SvgSheet } {
  const { map, entry } = space;
  const { zones, markers, walls, paths, portals = [] } = map;
  const regions = space.grid.regions ?? [];
  const disc = ({ center: [x, y], radius }: { center: readonly [number, number, number]; radius: number }): Shape => {
    return { kind: "circle", x, y, radius };
  };
  const boundaries = (map.boundaries ?? []).map((boundary) => ({ ...boundary, shape: disc(boundary) }));
  const doors = [...map.doors, ...(map.sphericalDoors ?? []).map((door) => ({ ...door, shape: disc(door) }))];
  const tight = boxAround([
    ...(map.bounds ? boxOutline(map.bounds) : []),
    ...regions.flatMap(({ box }) => boxOutline(box)),
    ...[...zones, ...doors, ...boundaries].flatMap(({ shape }) => boxOutline(boxOfShape(shape))),
    ...[...walls, ...paths, ...portals.map(openingOf)].flatMap(({ points }) => points),
    ...[entry, ...markers].flatMap(({ x, y }) => [x, y]),
  ]);
  const spare = Math.max(0, LEAST_METRES - (tight.maxX - tight.minX)) / 2;
  const box = { ...tight, minX: tight.minX - spare, maxX: tight.maxX + spare };
  const sheet = new SvgSheet(box, map.northUp === true);

  if (map.bounds) sheet.outlines("ground", [boxOutline(map.bounds)]);
  for (const region of regions) sheet.outlines("region", [boxOutline(region.box)], region.name);
  if (!space.grid.regions && map.bounds) drawBorders(sheet, map.bounds, space.grid.unit);
  for (const { source, walls: some } of map.wallSources?.() ?? []) {
    for (const { points, solid } of some) sheet.outlines(solid ? "wall" : "fence", [points], source, !solid);
  }
  for (const zone of zones) {
    sheet.shape("zone", zone.shape, captionOf(zone));
    for (const effect of effectsOf(zone.features)) sheet.shape(effect, zone.shape, "");
  }
  for (const { name, points } of paths) sheet.outlines("path", [points], name, true);
  for (const { name, shape, reaction } of boundaries) sheet.shape(`boundary ${reaction}`, shape, name);
  for (const door of doors) sheet.shape("door", door.shape, leading(door));
  for (const marker of markers) sheet.pin("marker", marker, marker.name);
  for (const portal of portals) {
    sheet.outlines("portal", [openingOf(portal).points], "", true);
    sheet.pin("portal", portal, leading(portal));
  }
  sheet.pin("entry", entry, "entry");

  const name = (style: string, { x, y }: Point, words: string, lines = 0): void =>
    sheet.label(style, x, y, words, lines);
  const isNamedInside = (zone: Zone): boolean =>
    [captionOf(zone), zone.name].some((words) => words !== "" && sheet.labelInside("zone", zone.shape, words));
  // A zone with little room chooses first. The others can step aside for the names of markers and doors.
  const unnamed = zones.filter((zone) => !(sheet.isCramped(zone.shape) && isNamedInside(zone)));
  for (const portal of portals) name("portal", portal, leading(portal), -1);
  for (const marker of markers) name("marker", marker, marker.name, 1);
  for (const door of doors) name("door", middleOf(door.shape), leading(door), -1);
  for (const zone of unnamed.filter((each) => !isNamedInside(each)))
    name("zone", middleOf(zone.shape), captionOf(zone));
  const topOf = ({ minX, minY, maxX, maxY }: Box): Point => ({ x: (minX + maxX) / 2, y: map.northUp ? maxY : minY });
  for (const each of boundaries)
    name("boundary", topOf(boxOfShape(each.shape)), `${each.name} (${each.reaction})`, -0.7);
  for (const region of regions) name("region", topOf(region.box), region.name, 1);

  const counts = {
    region: regions,
    wall: walls,
    zone: zones,
    fog: zones.filter(({ features }) => effectsOf(features).includes("fog")),
    sound: zones.filter(({ features }) => effectsOf(features).includes("sound")),
    marker: markers,
    door: doors,
    boundary: boundaries,
    portal: portals,
    path: paths,
  };
  const legend = [...Object.entries(counts).flatMap(([kind, items]) => (items.length > 0 ? kind : [])), "entry"];
  const span = (low: number, high: number): string => `${Number(low.toFixed(1))} to ${Number(high.toFixed(1))}`;
  const extent = `x ${span(box.minX, box.maxX)}, y ${span(box.minY, box.maxY)} (+y is ${map.northUp ? "up" : "down"})`;
  const elements = [
    text(MARGIN, -14, "title", captionOf({ name: space.name, features: map.features })),
    text(WIDTH - MARGIN, -14, "end", extent),
    ...sheet.elements(),
    ...footer(sheet, legend),
  ];
  return { elements, sheet };
}

/**
 * Draws the borders between the regions of a space without named regions, unless the lines would be too close to tell
 * apart.
 */
function drawBorders(sheet: SvgSheet, { minX, minY, maxX, maxY }: Box, unit: number): void {
  if (unit * sheet.scale < 12) return;
  const between = (low: number, high: number): number[] => {
    const first = Math.floor(low / unit) + 1;
    return Array.from({ length: Math.ceil(high / unit) - first }, (_, i) => (first + i) * unit);
  };
  const lines = [
    ...between(minX, maxX).map((x) => [x, minY, x, maxY]),
    ...between(minY, maxY).map((y) => [minX, y, maxX, y]),
  ];
  if (lines.length > 0) sheet.outlines("region", lines, "", true);
}

function footer({ height, scale }: SvgSheet, legend: readonly string[]): string[] {
  const y = height + 24;
  const most = 160 / scale;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = Number((power * ([5, 2].find((step) => step * power <= most) ?? 1)).toPrecision(1));
  const pixels = Math.round(metres * scale);
  const left = WIDTH - MARGIN - pixels;
  return [
    ...legend.flatMap((kind, i) => {
      const x = legend.slice(0, i).reduce((left, before) => left + 30 + before.length * LETTER, MARGIN);
      const corners = ["marker", "portal", "entry", "boundary"].includes(kind) ? 5 : 0;
      return [
        `<rect class="${kind}" x="${x}" y="${y - 9}" width="10" height="10" rx="${corners}"/>`,
        text(x + 15, y, "key", kind),
      ];
    }),
    `<path class="rule" d="M${left} ${y - 8}v7h${pixels}v-7"/>`,
    text(left - 8, y, "end", metres >= 1000 ? `${metres / 1000} km` : `${metres} m`),
  ];
}

function effectsOf({ fog, sounds }: Features): string[] {
  return [...(fog ? ["fog"] : []), ...(sounds?.length ? ["sound"] : [])];
}

/** Such as `marsh (fog, sound)`. */
function captionOf({ name, features }: Pick<Zone, "name" | "features">): string {
  const effects = effectsOf(features);
  return effects.length > 0 ? `${name} (${effects.join(", ")})`.trim() : name;
}

function leading({ name, to }: { name: string; to: string }): string {
  return `${name} → ${to}`.trim();
}

function middleOf(shape: Shape): Point {
  // The box around scattered tiles may have its middle in none of them.
  const { minX, minY, maxX, maxY } = shape.kind === "tiles" ? boxAround(shape.pieces[0]!) : boxOfShape(shape);
  return { x: (minX + maxX) / 2, y: (minY + maxY) / 2 };
}

function openingOf({ x, y, heading, opening = 0 }: Portal): { points: number[] } {
  const [dx, dy] = [(Math.sin(heading) * opening) / 2, (-Math.cos(heading) * opening) / 2];
  return { points: [x - dx, y - dy, x + dx, y + dy] };
}
