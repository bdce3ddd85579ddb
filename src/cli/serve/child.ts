// The program of each process that `serve` forks for `--workers` or `--gateways`.
import { runForked } from "../../server/processes/forked.ts";
import { loadWorldFile } from "../world-file.ts";

const [file, unit] = process.argv.slice(2);
await runForked(async () => (await loadWorldFile(file!, unit ? Number(unit) : undefined)).rules);
