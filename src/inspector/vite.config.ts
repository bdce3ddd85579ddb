import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export default defineConfig({
  root: path("."),
  base: "./",
  // The page's content security policy refuses data URLs.
  build: { outDir: path("../../dist/inspector"), emptyOutDir: true, assetsInlineLimit: 0 },
});
