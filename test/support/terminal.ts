import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";
import { crash } from "./scratch.ts";

export interface Terminal {
  /** Everything that the program has written. */
  raw(): string;
  type(keys: string): void;
  /** Waits for this text, in what came after the text last waited for. Escape codes do not count. */
  sees(text: string): Promise<void>;
  readonly status: Promise<number | null>;
}

const shellWord = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs the built command line on a pseudo-terminal of 80 columns, which util-linux's `script` makes. */
export function openTerminal(args: readonly string[], env: Readonly<Record<string, string>> = {}): Terminal {
  const command = [process.execPath, "dist/cli/main.js", ...args].map(shellWord).join(" ");
  const child = spawn("script", ["-qefc", `stty cols 80 rows 24; exec ${command}`, "/dev/null"], {
    env: { ...process.env, SHELL: "/bin/sh", TERM: "xterm-256color", NO_COLOR: "", ...env },
  });
  onTestFinished(() => crash(child));
  let raw = "";
  let seen = 0;
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    raw += text;
  });
  const unseen = (): string => stripVTControlCharacters(raw).slice(seen);
  return {
    raw: () => raw,
    type: (keys) => void child.stdin.write(keys),
    async sees(text) {
      await expect.poll(unseen, { timeout: 30_000 }).toContain(text);
      seen += unseen().indexOf(text) + text.length;
    },
    status: once(child, "close").then(([status]) => status),
  };
}
