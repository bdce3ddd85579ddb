import { keyOfService, typeOfId } from "../base/ids.ts";
import type { BaseRecord, EntityRecord } from "../protocol/rows/entities.ts";
import type { LiveSnapshot, MapPlace } from "../protocol/wire/inspector.ts";
import type { StoredRecord } from "../protocol/wire/records.ts";
import { type Child, el, group, note, setText } from "./dom.ts";

const SOURCES: Readonly<Record<MapPlace["source"], string>> = {
  map: "from the map",
  code: "made in code",
  running: "set while the world runs",
};

export function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  const short = (_key: string, part: unknown): unknown => (typeof part === "number" ? Number(part.toFixed(3)) : part);
  return JSON.stringify(value, short, 1).replace(/\n */g, " ");
}

function table(title: string, entries: object): Child {
  const rows = Object.entries(entries).filter(([, value]) => value !== undefined && value !== "");
  const cells = rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, textOf(value))]);
  return rows.length > 0 && group(title, el("dl", {}, ...cells));
}

export function describePlace({ kind, source, value }: MapPlace): HTMLElement {
  const none = { features: {}, properties: {}, shape: undefined };
  const { name, features, properties, shape, ...rest } = { ...none, ...value };
  return el(
    "div",
    {},
    el("h3", {}, name || "(no name)"),
    note(`A ${kind}, ${SOURCES[source]}`),
    table(kind, { ...rest, shape: shape?.kind }),
    ...Object.entries(features).map(([feature, of]) => table(feature, typeof of === "object" ? of : { value: of })),
    table("Properties", properties),
  );
}

export function describeNothing(): HTMLElement {
  const text = "Click an entity for its whole state, or a place for its properties. Drag to pan, and scroll to zoom.";
  return el("div", {}, el("h2", {}, "Selection"), note(text));
}

function titleOf({ id, state, player }: EntityRecord): string {
  return (typeof state.name === "string" && state.name) || player?.profile.name || typeOfId(id);
}

function positionOf({ body }: EntityRecord): string {
  return body
    .slice(0, 3)
    .map((metres) => metres.toFixed(1))
    .join(", ");
}

function describeTimers({ timers }: BaseRecord): Child {
  const entries = timers.map(({ name, dueMs, payload }) => {
    const due = new Date(dueMs).toLocaleString();
    return [name, Object.keys(payload).length > 0 ? `${due}, ${textOf(payload)}` : due];
  });
  return table("Timers", Object.fromEntries(entries));
}

/** A player or a service, as the store has it. */
export function describeStored({ record, shard }: StoredRecord): HTMLElement {
  const { id, state } = record;
  const isEntity = "body" in record;
  return el(
    "div",
    {},
    el("h3", {}, isEntity ? titleOf(record) : keyOfService(id)),
    note(id),
    table("State", state),
    describeTimers(record),
    isEntity
      ? table("Player", {
          user: record.player?.user,
          status: shard === null ? "offline" : "online",
          space: record.space,
          position: positionOf(record),
        })
      : table("Service", { type: typeOfId(id), shard }),
  );
}

/** The panel of the selected entity, which is kept up to date across handoffs. */
export class EntityDetails {
  readonly #summary = el("div");
  readonly #record = el("pre");
  readonly #lost = note("Looking for it…");
  readonly element = el(
    "div",
    {},
    this.#summary,
    this.#lost,
    el("details", { className: "group" }, el("summary", {}, "Whole record"), this.#record),
  );
  #misses = 0;

  show(selected: LiveSnapshot["chosen"]): void {
    // A single snapshot may miss an entity that is being handed off between two workers.
    this.#misses = selected ? 0 : this.#misses + 1;
    setText(
      this.#lost,
      this.#misses > 2 ? "No region that is awake has it: it has left, despawned or gone to sleep." : "",
    );
    if (!selected) return;
    const { record, region, worker } = selected;
    const { id, state, body, player, whereabouts } = record;
    const [heading, vx = 0, vy = 0, vz = 0] = body.slice(3);
    const position = positionOf(record);
    const speed = `${Math.hypot(vx, vy, vz).toFixed(1)} m/s`;
    const zones = whereabouts.zones.map(({ name }) => name).join(", ");
    const summary = el(
      "div",
      {},
      el("h3", {}, titleOf(record)),
      note(id),
      table("State", state),
      table("Where", { position, heading, speed, region, worker, hop: record.hop, entered: zones }),
      player && table("Player", { user: player.user, gateway: player.gateway ?? "none", input: record.input }),
      describeTimers(record),
    );
    if (summary.textContent !== this.#summary.textContent) this.#summary.replaceChildren(summary);
    setText(this.#record, JSON.stringify(record, null, 2));
  }
}
