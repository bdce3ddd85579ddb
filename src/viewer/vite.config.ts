import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export default defineConfig({
  root: path("."),
  base: "./",
  resolve: { alias: { "#socket": path("../client/connection/socket-browser.ts") } },
  build: {
    outDir: path("../../dist/viewer"),
    emptyOutDir: true,
    // The page's content security policy refuses data URLs.
    assetsInlineLimit: 0,
    // Nearly all of it is three.js, which the first frame needs.
    chunkSizeWarningLimit: 800,
  },
});
