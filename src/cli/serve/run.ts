import { dirname, resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { checkServeOptions } from "../../server/options.ts";
import type { Supervision } from "../../server/processes/supervisor.ts";
import { type RunningWorld, start } from "../../server/serve.ts";
import { withDefaultData } from "../default-data.ts";
import { loadWorldFile } from "../world-file.ts";
import type { ServeFlags } from "./index.ts";

/** Runs the world in this process, until a signal has stopped it. */
export async function runWorld(
  file: string,
  { workers, gateways, ...flags }: Omit<ServeFlags, "restart">,
  supervision: Supervision | null,
): Promise<void> {
  checkServeOptions(flags);
  if (workers > 0 && flags.role === "gateway") throw new InputError('the role "gateway" runs no workers');
  if (gateways > 0 && flags.role === "worker") throw new InputError('the role "worker" runs no gateways');
  const loaded = await loadWorldFile(file, flags.unit);
  const plan = {
    counts: { worker: workers, gateway: gateways },
    module: new URL("child.js", import.meta.url),
    args: [resolve(file), String(flags.unit ?? "")],
  };
  const base = dirname(resolve(file));
  const startIn = (data?: string): Promise<RunningWorld> =>
    start(loaded, { ...flags, base, data, supervision, ownsProcess: true }, workers + gateways > 0 ? plan : null);
  const world = await (flags.store || flags.data ? startIn(flags.data) : withDefaultData(file, startIn));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void world.close());
  if (supervision?.port === undefined) console.log(world.url);
  await world.closed;
}
