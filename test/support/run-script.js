// Runs the TypeScript file that the first argument names. (Under `--import jiti/register`, lmdb cannot find its binary.)
import { createJiti } from "jiti";

const [name] = process.argv.splice(2, 1);
await createJiti(import.meta.url).import(`./${name}`);
