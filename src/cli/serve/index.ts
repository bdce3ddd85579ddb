import { url as debuggerUrl } from "node:inspector";
import type { ServeOptions } from "../../server/options.ts";
import { joinSupervisor, supervise } from "../../server/processes/supervisor.ts";
import { locatedMessageOf } from "../error-location.ts";

export interface ServeFlags extends ServeOptions {
  readonly workers: number;
  readonly gateways: number;
  readonly restart: boolean;
}

/** Runs until a signal has stopped the world. A supervisor loads none of the server's code, so it is small and starts quickly. */
export async function serveCommand(file: string, { restart, ...flags }: ServeFlags): Promise<void> {
  const supervision = joinSupervisor();
  // A debugger is waiting for this very process.
  if (supervision || !restart || debuggerUrl() !== undefined) {
    return (await import("./run.ts")).runWorld(file, flags, supervision).catch(async (error: unknown) => {
      await supervision?.failed(locatedMessageOf(error));
      throw error;
    });
  }
  process.exitCode = await supervise(async (...entry) =>
    (await import("../../server/log.ts")).openLog(flags.logLevel)(...entry),
  );
}
