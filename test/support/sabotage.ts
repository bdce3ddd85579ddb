import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** One safeguard, removed on purpose. */
export interface Sabotage {
  /** The folder of the built code in which every `expression` is replaced. */
  readonly folder: string;
  readonly expression: string;
  /** In it, `$&` stands for the original expression. */
  readonly replacement: string;
}

export interface SabotagedBuild {
  load<Module>(path: string): Promise<Module>;
  /** Turns one sabotage on, or none. It throws if the code no longer has that sabotage's expression. */
  choose(sabotage: Sabotage | null): void;
  remove(): void;
}

const CHOICE = "marchlandSabotage";

/**
 * Copies the built code, and puts each sabotage into the copy behind a condition. One copy serves them all, because a
 * fresh copy runs several times slower until the JIT compiler has warmed up.
 */
export function buildWith(sabotages: readonly Sabotage[]): SabotagedBuild {
  const root = mkdtempSync(join(tmpdir(), "marchland-sabotage-"));
  cpSync("dist", join(root, "dist"), { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
  cpSync("package.json", join(root, "package.json"));
  symlinkSync(resolve("node_modules"), join(root, "node_modules"), "junction");
  const found = sabotages.map(({ folder, expression, replacement }, index) => {
    const dir = join(root, "dist", folder);
    const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"));
    const changed = files.filter((name) => {
      const code = readFileSync(join(dir, name), "utf8");
      if (!code.includes(expression)) return false;
      const choice = `(globalThis.${CHOICE} === ${index} ? (${replacement}) : ($&))`;
      writeFileSync(join(dir, name), code.replaceAll(expression, choice));
      return true;
    });
    return changed.length > 0;
  });
  return {
    load: (path) => import(/* @vite-ignore */ pathToFileURL(join(root, "dist", path)).href),
    choose(sabotage) {
      const index = sabotage ? sabotages.indexOf(sabotage) : -1;
      if (sabotage && !found[index]) {
        throw new Error(`dist/${sabotage.folder} no longer has \`${sabotage.expression}\`: update this sabotage`);
      }
      Object.assign(globalThis, { [CHOICE]: index });
    },
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}
