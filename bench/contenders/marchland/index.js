import { fileURLToPath } from "node:url";
import { metric } from "../../harness/metrics.js";
import { decodeOneIn, everyTickOneIn } from "../../walk/plaza.js";

const cli = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));
const plaza = fileURLToPath(new URL("world.ts", import.meta.url));

/** The real command line and the real client, with regions of `unit` metres. */
export function marchland({ name = "marchland", unit, workers, world = plaza }) {
  const flags = ["--unit", String(unit), ...(workers ? ["--workers", String(workers)] : [])];
  return {
    name,
    about: `marchland serve ${flags.join(" ")}, with its store on. One client in ${decodeOneIn} is the real one, draws and has its view checked; the rest read only their own pose. All but one in ${everyTickOneIn} extrapolate, unless --every-tick is given.`,
    args: (folder) => [cli, "serve", world, "--host", "127.0.0.1", "--port", "0", "--data", folder, ...flags],
    clientModule: import.meta.resolve("./client.js"),
    // Players get their own pose at full precision, apart from the rounded poses of others that are being checked.
    truth: (_server, { own }) => own,
    handoffs: (url) => metric(url, "handoffs_total"),
  };
}
