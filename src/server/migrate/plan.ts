import { idMint } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import { describeType, isKeptPath } from "../../member/migration/shape.ts";
import type { Row, Store } from "../../ports/store.ts";
import type { StoredType } from "../../protocol/rows/revisions.ts";
import { indexKeyOf, keyOf, nameIn, type ShardRecord, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { fieldsOfVariant } from "../../schema/field.ts";
import { storedRules } from "../admin/registry.ts";
import { secret } from "../host.ts";
import { checkRevision, Trial } from "./check.ts";
import { pagesByKey } from "./pages.ts";
import { type Populated, populateWorld } from "./populate.ts";
import { checkSeeds } from "./seeds.ts";
import { compareWorld, POPULATED_KEY } from "./stored-world.ts";

export interface DeployPlan {
  /** What changes, in plain lines. */
  readonly changes: string[];
  readonly warnings: string[];
  /** The rows whose migration fails. A deploy would leave them as they are. */
  readonly failures: string[];
  readonly isSameDefinition: boolean;
}

const LISTED_FAILURES = 100;

/**
 * Says what a deploy would do, and changes nothing. Throws an `InputError` if the deploy would be refused. It tries the
 * migrations on the rows of the awake regions and on a sample of the others, or with `everyRow` on all.
 */
export async function planDeploy(
  store: Store,
  rules: Rules,
  options: { readonly everyRow?: boolean } = {},
): Promise<DeployPlan> {
  const [row, placed] = await store.read([WORLD_KEY, POPULATED_KEY]);
  const { stored, isOutdated, after } = await compareWorld(store, row, rules);
  const present = await storedRules(store, rules);
  const earlier = (placed?.value as Populated | undefined) ?? stored?.populated ?? {};
  const populated = populateWorld(present, earlier, idMint(0, secret));
  await checkSeeds(store, rules, stored?.seeds ?? {}, after);
  const findings = isOutdated ? await checkRevision(store, rules, after) : null;
  const awake = (await store.list([indexKeyOf.awake])) as Row<ShardRecord>[];

  const trial = new Trial(store, rules, after);
  const failures = new Map(options.everyRow ? [] : findings?.failures);
  let unlisted = 0;
  for await (const rows of options.everyRow ? everyRow(store) : rowsOfShards(store, isOutdated ? awake : [])) {
    for (const { key, reason } of await trial.run(rows)) {
      if (failures.size < LISTED_FAILURES || failures.has(key)) failures.set(key, reason);
      else unlisted++;
    }
  }

  const spawns = populated.changes.filter(({ key }) => nameIn(key, "entity") !== null).length;
  const risks = awake.some(({ value }) => value.worker) ? (findings?.risks ?? []) : [];
  return {
    changes: [
      ...(stored ? [] : ["the store is empty, so the world is created"]),
      ...(isOutdated ? describeChanges(after) : []),
      ...(spawns > 0 ? [`populate places ${spawns} new ${spawns === 1 ? "entity" : "entities"}`] : []),
    ],
    warnings: [
      ...(findings?.warnings ?? []),
      ...risks.map((risk) => `${risk}. No stored value is affected now, but the deploy is refused if one is by then`),
      ...populated.warnings,
    ],
    failures: [
      ...Array.from(failures, ([key, reason]) => `${nameIn(key, "entity") ?? key}: ${reason}`),
      ...(unlisted > 0 ? [`and ${unlisted} more rows`] : []),
    ],
    isSameDefinition: stored !== undefined && !isOutdated,
  };
}

async function* everyRow(store: Store): AsyncIterable<Row[]> {
  for (const prefix of [keyOf.entity(""), keyOf.durable("")]) yield* pagesByKey(store, prefix);
}

async function* rowsOfShards(store: Store, shards: readonly Row[]): AsyncIterable<Row[]> {
  for (const { key } of shards) {
    const id = nameIn(key, "region")!;
    yield await store.list([indexKeyOf.residents(id), indexKeyOf.arrivals(id), indexKeyOf.outbox(id)]);
  }
}

function describeChanges({ revisions, shapes }: RevisionHistory): string[] {
  const [before, after] = [revisions.at(-2)!, revisions.at(-1)!];
  const [was, is] = [shapes.at(-2)!, shapes.at(-1)!];
  const lines = after.isRollback ? ["this goes back to an earlier definition"] : [];
  const gone = after.isRollback ? "is hidden, and its data is kept" : "is removed";
  for (const path of Object.keys({ ...was, ...is })) {
    const [name, group] = path.split(".") as [string, string];
    const subject = group === "state" ? `the type ${name}` : path;
    if (was[path] && is[path]) lines.push(...describeValue(group === "state" ? name : path, was[path], is[path]));
    else if (group !== "state" && !(was[`${name}.state`] && is[`${name}.state`])) continue;
    // Format 2 records only the types of what it keeps.
    else if (group !== "answers" && (isKeptPath(path) || before.spaces))
      lines.push(`${subject} ${is[path] ? "is added" : gone}`);
  }
  for (const [name, kind] of Object.entries(after.kinds)) {
    if ((before.kinds[name] ?? kind) !== kind) lines.push(`${name} changes from ${before.kinds[name]} to ${kind}`);
  }
  for (const index of new Set([...before.indexes, ...after.indexes])) {
    if (!before.indexes.includes(index)) lines.push(`the index ${index} is added`);
    else if (!after.indexes.includes(index)) lines.push(`the index ${index} is removed`);
  }
  for (const name of before.spaces ? Object.keys({ ...before.spaces, ...after.spaces }) : []) {
    const [old, now] = [before.spaces![name], after.spaces![name]];
    if (!old || !now) lines.push(`the space ${name} is ${now ? "added" : "removed"}`);
    else if (old.grid !== now.grid)
      lines.push(`the regions of ${name} change, so play pauses while its entities are moved`);
    else if (old.ground !== now.ground) lines.push(`the walls of ${name} change`);
  }
  const added = after.migrations - before.migrations;
  if (added > 0) lines.push(added === 1 ? "1 new migration runs" : `${added} new migrations run`);
  return lines.length > 0 ? lines : ["the definition changes, and the stored data stays as it is"];
}

function describeValue(path: string, before: StoredType, after: StoredType): string[] {
  const [was, is] = [describeType(before), describeType(after)];
  const lines = was === is ? [] : [`${path} changes from ${was} to ${is}`];
  if ("of" in before && "of" in after) {
    return before.kind === "optional" && was !== is
      ? lines
      : [...lines, ...describeValue(`${path}[]`, before.of, after.of)];
  }
  const left = new Map<string, StoredType>(fieldsOfVariant(before));
  for (const [name, type] of new Map<string, StoredType>(fieldsOfVariant(after))) {
    const source = left.has(name) ? name : type.was?.findLast((former) => left.has(former));
    if (source === undefined) lines.push(`${path}.${name} is added`);
    else {
      if (source !== name) lines.push(`${path}.${source} is renamed to ${name}`);
      lines.push(...describeValue(`${path}.${name}`, left.get(source)!, type));
      left.delete(source);
    }
  }
  return [...lines, ...Array.from(left.keys(), (name) => `${path}.${name} is removed`)];
}
