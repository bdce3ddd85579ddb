import { spawn } from "node:child_process";
import { InputError, quote } from "../../base/errors.ts";

/** The program that serves a game's page during development, such as Vite. */
export interface PageCommand {
  /** Rejects if the program cannot start, or ends with an error. */
  readonly ended: Promise<void>;
  stop(): Promise<void>;
}

export function startPageCommand([program, ...args]: readonly string[], worldUrl: string): PageCommand {
  const env = { ...process.env, MARCHLAND_URL: worldUrl };
  // On Windows, the programs that npm installs are scripts of the shell.
  const child = spawn(program!, args, { env, stdio: "inherit", shell: process.platform === "win32" });
  const ended = new Promise<void>((resolve, reject) => {
    const fail = (why: string): void => reject(new InputError(`the command ${quote(program)} ${why}`));
    child.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      fail(code === "ENOENT" ? "was not found" : `could not start: ${message}`),
    );
    // Ctrl-C reaches the program too, and a status above 128 stands for a signal.
    child.on("exit", (status) => (status && status <= 128 ? fail(`ended with status ${status}`) : resolve()));
  });
  return {
    ended,
    stop(): Promise<void> {
      child.kill();
      return ended.catch(() => {});
    },
  };
}
