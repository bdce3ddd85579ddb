import { type ChildProcess, type ForkOptions, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that lasts as long as the running test. */
export function scratchFolder(): string {
  const dir = mkdtempSync(join(tmpdir(), "marchland-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Runs a TypeScript file of this folder in a process that lasts, at most, as long as the running test. */
export function forkScript(name: string, args: readonly string[], options: ForkOptions = {}): ChildProcess {
  const child = fork(new URL("run-script.js", import.meta.url), [name, ...args], { execArgv: [], ...options });
  onTestFinished(() => crash(child));
  return child;
}

export async function crash(child: ChildProcess): Promise<void> {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

export function nextMessage(child: ChildProcess): Promise<unknown> {
  return new Promise((resolve, reject) => {
    child.once("message", resolve);
    child.once("disconnect", () => reject(new Error("the child ended without a word")));
  });
}
