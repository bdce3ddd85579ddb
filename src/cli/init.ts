import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { create as createTar } from "tar";
import { messageOf } from "../base/errors.ts";
import { refuse, shown } from "../formats/files.ts";
import { TEMPLATES, type TemplateName } from "./templates.ts";

const PACKAGE = resolve(fileURLToPath(new URL("../..", import.meta.url)));

interface Manifest {
  readonly version?: string;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

function manifestIn(folder: string): Manifest {
  const file = join(folder, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/**
 * The project's dependency on this copy of Marchland: the folder of a clone, or the URL that the copy was installed
 * from. Any other copy is packed into the project, since its tarball and npx's cache are only on this machine, and may
 * be deleted.
 */
function provideMarchland(project: string): string {
  if (basename(dirname(PACKAGE)) !== "node_modules") return `file:${PACKAGE}`;
  const { dependencies, devDependencies } = manifestIn(dirname(dirname(PACKAGE)));
  const source = dependencies?.marchland ?? devDependencies?.marchland ?? "";
  if (/^(git|https?:|bitbucket:)/.test(source)) return source;
  const tarball = `vendor/marchland-${manifestIn(PACKAGE).version}.tgz`;
  mkdirSync(join(project, "vendor"));
  const contents = readdirSync(PACKAGE).filter((name) => name !== "node_modules");
  const options = { cwd: PACKAGE, prefix: "package", gzip: true, portable: true };
  createTar({ ...options, file: join(project, tarball), sync: true }, contents);
  return `file:${tarball}`;
}

export function initCommand(given: string, templateName: TemplateName): void {
  const folder = resolve(given);
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).every((name) => name === ".git"))) {
    refuse(shown(folder), "it is not an empty folder, so nothing was written");
  }
  const { scripts, tools, namedFiles } = TEMPLATES[templateName];
  const versions = manifestIn(PACKAGE).devDependencies!;
  const name =
    basename(folder)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "world";
  try {
    cpSync(join(PACKAGE, "template", templateName), folder, { recursive: true });
    for (const file of namedFiles.map((path) => join(folder, path))) {
      writeFileSync(file, readFileSync(file, "utf8").replaceAll("my-game", name));
    }
    const dependencies = { marchland: provideMarchland(folder) };
    const devDependencies = Object.fromEntries(tools.map((tool) => [tool, versions[tool]]));
    const manifest = { name, private: true, type: "module", scripts, dependencies, devDependencies };
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // npm leaves a file of this name out of a package.
    writeFileSync(join(folder, ".gitignore"), "node_modules/\ndist/\n.marchland/\n");
  } catch (error) {
    refuse(shown(folder), `it cannot be written: ${messageOf(error)}`);
  }
  console.log(`Made a world in ${shown(folder)}. In that folder, run:\n\n  npm install\n  npm run dev`);
}
