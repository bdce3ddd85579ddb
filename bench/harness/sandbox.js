import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { processTree } from "./machine.js";

const signals = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * Runs `work` with a temporary folder and a way to start pinned processes, and leaves neither behind.
 * It fails as soon as one of those processes ends, the deadline passes, or the runner is told to stop.
 */
export async function inSandbox(deadlineSeconds, work) {
  const folder = mkdtempSync(join(tmpdir(), "marchland-bench-"));
  /** Each child, with the signal that ends it. */
  const children = new Map();
  let fail;
  const failed = new Promise((_, reject) => {
    fail = reject;
  });
  const deadline = setTimeout(() => fail(new Error(`not done after ${deadlineSeconds} s`)), deadlineSeconds * 1000);
  const interrupt = (signal) => fail(Object.assign(new Error(`stopped by ${signal}`), { signal }));
  for (const signal of signals) process.on(signal, interrupt);

  /** `program` is Node unless given. If `log` is "pipe", the caller must read the child's standard error. */
  function start({ label, core, program = process.execPath, args, env, user, log = "inherit", signal = "SIGKILL" }) {
    // The parent-death signal covers the one ending that the runner cannot clean up after: its own SIGKILL.
    const command = ["--pdeathsig", signal.slice(3), "taskset", "--cpu-list", String(core), program, ...args];
    const child = spawn("setpriv", command, {
      // Memory, sockets and the heap are read from the process that is started here, so it must be the server itself.
      env: { ...process.env, NODE_ENV: "production", MARCHLAND_NO_RESTART: "1", ...env },
      stdio: ["ignore", "pipe", log, ...(program === process.execPath ? ["ipc"] : [])],
      ...user,
    });
    child.stdout.pipe(process.stderr, { end: false });
    child.once("spawn", () => children.set(child, signal));
    child.on("error", fail);
    child.once("exit", (status, signal) => {
      children.delete(child);
      fail(new Error(`${label} ended early, with ${signal ?? `status ${status}`}`));
    });
    return child;
  }

  try {
    return await Promise.race([failed, work({ folder, start })]);
  } finally {
    clearTimeout(deadline);
    // The last goes first, so that no process logs the loss of a service that it uses.
    for (const entry of [...children].reverse()) if (children.has(entry[0])) await killTree(entry);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    for (const signal of signals) process.off(signal, interrupt);
  }
}

function killTree([child, signal]) {
  for (const { pid } of processTree(child.pid)) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  return once(child, "exit");
}

/** The first loopback URL that a server prints. */
export function printedUrl(child) {
  return new Promise((resolve) => {
    createInterface(child.stdout).on("line", (line) => {
      const url = line.match(/http:\/\/127\.0\.0\.1:\d+/);
      if (url) resolve(url[0]);
    });
  });
}
