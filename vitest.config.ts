import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

/** These replace a module, so each needs modules of its own. */
const MOCKING = ["src/viewer/scene/stage.test.ts", "examples/office/office.test.ts"];
/** It holds real processes to a time limit, so it needs the cores to itself. */
const TIMED = ["test/cluster.test.ts"];

/** The longest files go first, or one of them would run alone at the end. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number =>
      Number(/test\/(simulator|restart|package)\./.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  resolve: {
    alias: [
      { find: /^marchland$/, replacement: source("index.ts") },
      { find: /^marchland\/(\w+)$/, replacement: source("$1/index.ts") },
      { find: "#socket", replacement: source("client/connection/socket-node.ts") },
    ],
  },
  test: {
    testTimeout: 120_000,
    hookTimeout: 60_000,
    maxWorkers: 3,
    unstubGlobals: true,
    server: { deps: { external: [/\/dist\//] } },
    sequence: { sequencer: LongestFirst },
    projects: [
      // Loading the package anew for each file would take a fifth of the whole run.
      {
        extends: true,
        test: {
          name: "shared",
          isolate: false,
          include: ["{src,test,examples}/**/*.test.ts"],
          exclude: ["**/node_modules/**", ...MOCKING, ...TIMED],
        },
      },
      { extends: true, test: { name: "apart", include: MOCKING } },
      { extends: true, test: { name: "alone", include: TIMED, sequence: { groupOrder: 1 } } },
    ],
  },
});
