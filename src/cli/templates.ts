const test = "tsc && vitest run";

/**
 * The projects that `init` makes, by their folders in template/. Their `tools` get the versions that Marchland itself is
 * tested with, and their `namedFiles` get the project's name in place of "my-game".
 */
export const TEMPLATES = {
  basic: {
    scripts: { dev: "marchland dev world.ts", start: "marchland serve world.ts", test },
    tools: ["@types/node", "typescript", "vitest"],
    namedFiles: ["world.ts"],
  },
  phaser: {
    scripts: {
      dev: "marchland dev world/world.ts -- vite",
      build: "vite build",
      start: "marchland serve world/world.ts",
      test,
    },
    tools: ["@types/node", "phaser", "typescript", "vite", "vitest"],
    namedFiles: ["world/world.ts", "index.html"],
  },
};

export type TemplateName = keyof typeof TEMPLATES;
