import { oneLine } from "../base/errors.ts";
import type { DeployReport } from "../server/deploy/outgoing.ts";
import { postAdmin, printJson } from "./admin.ts";

/** Has a running world load its module again, and prints what that has changed. */
export async function reloadCommand(url: string, flags: { adminToken: string; json?: boolean }): Promise<void> {
  const report = (await postAdmin(url, flags.adminToken, "reload", {})) as DeployReport;
  if (flags.json) return printJson(report);
  const { changes, warnings, pauseMs, players, resumed } = report;
  const lines = [
    ...(changes.length > 0 ? changes : ["The definition is unchanged."]),
    ...warnings.map((warning) => `warning: ${warning}`),
    `Reloaded. Play paused for ${pauseMs} ms, and ${resumed} of ${players} players have resumed.`,
  ];
  for (const line of lines) console.log(oneLine(line));
}
