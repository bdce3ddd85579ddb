import { enlarged } from "../../base/arrays.ts";
import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { FLAG } from "../../feed/table.ts";
import type { Behaviour } from "../../game/handlers/behaviour.ts";
import type { Rules } from "../../game/rules.ts";
import type { Host } from "../../ports/host.ts";
import type { HandlerMonitor } from "../../shard/handlers/monitor.ts";
import { RecordedState, recorderOf, type StateShape, stateShapeOf } from "./recorded-state.ts";

/** Which players may see an entity. With `some`, its rule reads the viewer or the distance, and is asked for each pair. */
export const SEEN_BY = { everybody: 0, nobody: 1, some: 2 } as const;

/** What a rule is asked about: a mirror, or the target of a watch. */
type Filtered = Pick<Mirror, "row" | "id" | "type" | "fields">;

/** An entity that has a rule, for as long as the fields that the rule has read stay the same. */
interface Subject {
  readonly mirror: Filtered;
  readonly rule: NonNullable<Behaviour["visible"]>;
  readonly recorded: RecordedState;
  /** The rule's first argument. */
  readonly it: object;
}

const withDistance = recorderOf(["distance"]);
/** It is made once, because a stack trace costs more than the rest of a probe. */
const END_OF_PROBE = new Error("the answer depends on the viewer");

/**
 * The game's rules of who may see whom, and what all viewers share of their answers. A rule depends only on its
 * arguments, so an answer holds until something changes that the rule has read.
 */
export class VisibilityFilters {
  readonly any: boolean;
  /** By row, a `SEEN_BY`. */
  seenBy = new Uint8Array(0);
  /** By row, a number that changes whenever earlier answers about the row no longer hold. */
  versions = new Int32Array(0);
  /** Whether the last call of a rule read the distance. */
  readDistance = false;
  /** By entity type, the state that rules get of a viewer. */
  readonly viewerShapes: readonly StateShape[];
  readonly #subjectShapes: readonly StateShape[];
  readonly #rules: readonly Behaviour["visible"][];
  /** By row. */
  readonly #subjects: (Subject | undefined)[] = [];
  readonly #host: Host;
  readonly #monitor: HandlerMonitor;
  #loggedMs = -Infinity;
  /** The distance for the present call of a rule, or -1 in a probe. */
  #distance = -1;
  #probeEnded = false;
  readonly #probeViewer = recorderOf(["id", "type", "state"])(() => this.#endProbe());

  constructor({ catalog, world }: Rules, host: Host, monitor: HandlerMonitor) {
    this.#rules = catalog.types.map(({ name }) => world.behaviours.get(name)?.visible);
    this.#subjectShapes = catalog.types.map((type) => stateShapeOf(type, type.publicCount));
    this.viewerShapes = catalog.types.map((type) => stateShapeOf(type, type.ownCount));
    this.#host = host;
    this.#monitor = monitor;
    monitor.onChange.push(() => {
      for (let row = 0; row < this.versions.length; row++) this.versions[row]!++;
    });
    this.any = this.#rules.some(Boolean);
  }

  hasRule(row: number): boolean {
    return this.#subjects[row] !== undefined;
  }

  /** Lets go of a row's entity. */
  forget(row: number): void {
    if (this.hasRule(row)) this.#subjects[row] = undefined;
  }

  /** Call it in each round for each row that has flags. Returns whether some player's answer may have changed. */
  update(mirror: Filtered, flags: number): boolean {
    const { row, id, type, fields } = mirror;
    if (flags & FLAG.new) {
      this.seenBy = enlarged(this.seenBy, row + 1);
      this.versions = enlarged(this.versions, row + 1);
      this.seenBy[row] = SEEN_BY.everybody;
      while (this.#subjects.length < row) this.#subjects.push(undefined);
      this.#subjects[row] = undefined;
    } else if (!(flags & FLAG.fields && this.#subjects[row]?.recorded.hasRead(fields.changes!))) return false;
    const rule = this.#rules[type.index];
    if (!rule) return false;
    const recorded = new RecordedState(this.#subjectShapes[type.index]!, fields);
    const it = withDistance(this.#readDistance, { id, type: type.name, state: recorded.state });
    const subject = { mirror, rule, recorded, it };
    const before = this.seenBy[row];
    this.#subjects[row] = subject;
    this.versions[row]!++;
    this.seenBy[row] = this.#probe(subject);
    return !(flags & FLAG.new) && (before === SEEN_BY.some || before !== this.seenBy[row]);
  }

  /** Calls the row's rule. An entity is hidden if its rule throws, or returns anything but true. */
  hides(row: number, distance: number, viewer: object | null): boolean {
    const { mirror, rule, it } = this.#subjects[row]!;
    this.#distance = distance;
    this.readDistance = false;
    if (!this.#enter(mirror)) return true;
    try {
      return rule(it, viewer) !== true;
    } catch (error) {
      const host = this.#host;
      host.count("handler_errors");
      if (host.steady() - this.#loggedMs < TIMES.pollMs) return true;
      this.#loggedMs = host.steady();
      host.log("error", `${mirror.type.name}.visible failed: ${messageOf(error)}`, { entity: mirror.id });
      return true;
    } finally {
      this.#monitor.leave();
    }
  }

  /** Gives false if the entity's rule is quarantined. */
  #enter({ type, id }: Filtered): boolean {
    const handler = this.#monitor.handler(type, "visible");
    if (handler.isQuarantined(id)) return false;
    this.#monitor.enter(handler, id);
    return true;
  }

  /** Calls the rule for no player in particular. If it reads neither the viewer nor the distance, its answer is for all. */
  #probe({ mirror, rule, it }: Subject): number {
    this.#distance = -1;
    this.#probeEnded = false;
    if (!this.#enter(mirror)) return SEEN_BY.some;
    try {
      const isVisible = rule(it, this.#probeViewer) === true;
      // The rule may have caught the error that was meant to end it.
      if (this.#probeEnded) return SEEN_BY.some;
      return isVisible ? SEEN_BY.everybody : SEEN_BY.nobody;
    } catch {
      // An error of the rule's own is reported when a real viewer asks.
      return SEEN_BY.some;
    } finally {
      this.#monitor.leave();
    }
  }

  #endProbe(): never {
    this.#probeEnded = true;
    throw END_OF_PROBE;
  }

  readonly #readDistance = (): number => {
    this.readDistance = true;
    return this.#distance < 0 ? this.#endProbe() : this.#distance;
  };
}
