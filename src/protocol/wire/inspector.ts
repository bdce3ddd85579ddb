// What the inspector's page and its server say to each other. They ship together, so none of it is a promise.

import type { Box, Point } from "../../geometry/shapes.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import type { Color, Door, Marker, Portal, SphericalDoor, Zone } from "../../space/map.ts";
import type { MemberSummary, WorkerSnapshot } from "../cluster/inspection.ts";

export interface Overview {
  /** The spaces, each template followed by its instances. */
  readonly spaces: readonly { readonly name: string; readonly label: string }[];
  /** Null unless it runs under `marchland dev`. */
  readonly workshop: { readonly problem: string | null } | null;
}

export interface PlaceValues {
  readonly zone: Zone;
  readonly marker: Marker;
  readonly door: Door | SphericalDoor;
  readonly boundary: Boundary;
  readonly portal: Omit<Portal, "key">;
}

export type PlaceKind = keyof PlaceValues;

/** Anything named that lies on a map. */
export type MapPlace<Kind extends PlaceKind = PlaceKind> = {
  readonly [K in Kind]: {
    readonly kind: K;
    /** Its kind, its name and its rank among its namesakes, so that it outlasts a reload. */
    readonly key: string;
    readonly source: "map" | "code" | "running";
    readonly value: PlaceValues[K];
  };
}[Kind];

/** What stands still in a space or an instance. Its walls and art are in the viewer's scene. */
export interface InspectedSpace {
  readonly version: string;
  /** It changes whenever the map is loaded again. */
  readonly run: string;
  readonly template: string;
  readonly unit: number;
  readonly bounds: Box | null;
  readonly entry: Point;
  /** Null if squares of one unit cover the space. */
  readonly regions: readonly { readonly name: string; readonly box: Box }[] | null;
  readonly rooms: { readonly size: number; readonly colors: Readonly<Record<string, Color>> } | null;
  readonly places: readonly MapPlace[];
}

/** The members' answers to one look, put together. */
export interface LiveSnapshot extends WorkerSnapshot {
  readonly members: readonly MemberSummary[];
  /** The members that did not answer in time. */
  readonly silent: readonly string[];
}

/** A space as its files have it now, for editing. That may be ahead of the world that runs. */
export interface EditableSpace {
  readonly version: string;
  /** Where edits go, and the imported map that this includes, if it is one. */
  readonly file: string;
  readonly imported: string | null;
  readonly dimensions: 2 | 3;
  /** In the order of the map's lists, which a `Change` counts in. */
  readonly places: readonly MapPlace[];
  readonly warnings: readonly string[];
  /** What the world has that a field may name. */
  readonly names: Readonly<Record<"destinations" | "triggers" | "guards" | "features", readonly string[]>>;
}

export type EditableSpaceAnswer = EditableSpace | { readonly whyNot: string };

export type ListName = "zones" | "markers" | "doors" | "sphericalDoors" | "boundaries" | "portals";

/** Asks what is wrong with a place that may not be saved yet. */
export interface PlaceQuery {
  readonly list: ListName;
  readonly place: MapPlace;
  /** The markers that the drafts have and have removed, as `space#marker`. */
  readonly markers: Readonly<Record<"present" | "removed", readonly string[]>>;
}

export interface FieldWarning {
  /** Where the field is in the place's value. */
  readonly path: readonly (string | number)[];
  readonly text: string;
}

export type MapEdit = { readonly list: ListName } & (
  | { readonly action: "add"; readonly value: object }
  | { readonly action: "replace"; readonly index: number; readonly value: object }
  | { readonly action: "remove"; readonly index: number }
);
