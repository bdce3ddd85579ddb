import { defineConfig } from "vite";

// `marchland dev` sets this for the command that it runs.
const target = process.env.MARCHLAND_URL ?? "http://127.0.0.1:4000";

export default defineConfig({
  // With relative URLs, the page also works under a path such as /play/.
  base: "./",
  clearScreen: false,
  server: {
    host: "127.0.0.1",
    proxy: { "/marchland/": { target, ws: true, rewrite: (path) => path.slice("/marchland".length) } },
  },
  // Nearly all of the bundle is Phaser.
  build: { chunkSizeWarningLimit: 2000 },
});
