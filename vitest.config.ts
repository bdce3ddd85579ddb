import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^marchland$/, replacement: source("index.ts") },
      { find: /^marchland\/(\w+)$/, replacement: source("$1/index.ts") },
      { find: "#socket", replacement: source("client/socket-node.ts") },
    ],
  },
  test: { include: ["{src,test,examples}/**/*.test.ts"], testTimeout: 60_000, hookTimeout: 60_000, maxWorkers: 3 },
});
