import { readFileSync } from "node:fs";

/** A page's TypeScript samples by file name. One that begins like `// game.ts` is that file. Any other is numbered. */
export function samplesOf(page: string): Record<string, string> {
  const blocks = [...readFileSync(page, "utf8").matchAll(/^```(tsx?)\n(.*?)^```/gms)];
  return Object.fromEntries(
    blocks.map(([, extension, code], i) => [
      /^\/\/ ([\w.-]+\.tsx?)\b/.exec(code!)?.[1] ?? `${i + 1}.${extension}`,
      code!,
    ]),
  );
}
