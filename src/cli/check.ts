import { InputError, oneLine } from "../base/errors.ts";
import type { Store } from "../ports/store.ts";
import { planDeploy } from "../server/migrate/plan.ts";
import { withBackedUpWorld, withStoredWorld } from "./stored-world.ts";
import { loadWorldFile } from "./world-file.ts";

interface CheckFlags {
  readonly unit?: number;
  readonly json?: boolean;
}

interface Findings {
  readonly isSameDefinition: boolean;
  readonly changes: readonly string[];
  readonly warnings: readonly string[];
  readonly failures: readonly string[];
}

const NOTHING: Findings = { isSameDefinition: false, changes: [], warnings: [], failures: [] };

function printJson({ isSameDefinition, changes, warnings, failures }: Findings, refusal: string | null): void {
  const ok = refusal === null && failures.length === 0;
  console.log(JSON.stringify({ ok, refusal, isSameDefinition, changes, warnings, failures }, null, 2));
}

function printText({ isSameDefinition, changes, warnings, failures }: Findings): void {
  const lines = [
    isSameDefinition ? "The definition is the same as the stored one." : "The definition has changed.",
    ...changes.map((change) => `change: ${change}`),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...failures.map((failure) => `failure: ${failure}`),
    ...(failures.length === 0 ? ["A deploy would succeed."] : []),
  ];
  console.log(lines.map(oneLine).join("\n"));
}

/** Says what a deploy of the world would do, and throws if it would be refused or a row would fail. It writes nothing. */
export async function checkCommand(
  file: string,
  source: { readonly store: string } | { readonly backup: string },
  { unit, json }: CheckFlags,
): Promise<void> {
  const refused = (error: unknown): never => {
    if (json && error instanceof InputError) printJson(NOTHING, error.message);
    throw error;
  };
  const { rules, warnings } = await loadWorldFile(file, unit).catch(refused);
  const check = async (store: Store): Promise<void> => {
    const plan = await planDeploy(store, rules, { everyRow: true }).catch(refused);
    const findings = { ...plan, warnings: [...warnings, ...plan.warnings] };
    if (json) printJson(findings, null);
    else printText(findings);
    if (plan.failures.length > 0) throw new InputError("some stored rows would fail to migrate. Nothing was changed");
  };
  await ("backup" in source ? withBackedUpWorld(source.backup, check) : withStoredWorld(source.store, check));
}
