import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export interface RunOptions {
  readonly env?: Readonly<Record<string, string>>;
  /** The repository's root unless given. */
  readonly cwd?: string;
  /** For `startServer`, in place of `serve`. */
  readonly command?: "dev";
  /** A program and its arguments to run Node through. */
  readonly through?: readonly string[];
  /** For `startServer`: gives it no data folder. */
  readonly defaultData?: boolean;
  /** All of its standard input. */
  readonly input?: string;
}

export interface Finished {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface TestServer {
  readonly url: string;
  /** The process that serves, and not its supervisor. It is read from the log. */
  readonly pid: number;
  errorOutput(): string;
  /** Its log so far, with that of its forked workers. */
  logs(): Record<string, unknown>[];
  /** The sum of a metric's series, by its name without `marchland_`. */
  metric(name: string): Promise<number>;
  /** Sends SIGTERM unless told otherwise, and waits for the end of the server and its workers. */
  stop(signal?: NodeJS.Signals): Promise<Finished>;
}

interface Launched {
  readonly child: ChildProcessWithoutNullStreams;
  readonly output: { stdout: string; stderr: string };
  readonly finished: Promise<Finished>;
}

function launch(args: readonly string[], { env, cwd = ROOT, input, through = [] }: RunOptions): Launched {
  const [program, ...rest] = [...through, process.execPath, join(ROOT, "dist/cli/main.js"), ...args];
  const child = spawn(program!, rest, {
    cwd,
    env: { ...process.env, PORT: "0", ...env },
  });
  if (input !== undefined) child.stdin.end(input);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      output[stream] += text;
    });
  }
  return { child, output, finished: once(child, "close").then(([status]) => ({ status, ...output })) };
}

/** Runs the built command line to its end. */
export function runCli(args: readonly string[], options: RunOptions = {}): Promise<Finished> {
  return launch(args, options).finished;
}

/** Runs the built `marchland serve` on a free port. Unless told of a store, it gets a data folder that goes with it. */
export async function startServer(args: readonly string[], options: RunOptions = {}): Promise<TestServer> {
  const stored = args.includes("--data") || args.includes("--store") || options.env?.MARCHLAND_STORE;
  const data = stored || options.defaultData ? null : mkdtempSync(join(tmpdir(), "marchland-data-"));
  const env = { ...(data && { MARCHLAND_DATA: data }), ...options.env };
  const { child, output, finished } = launch([options.command ?? "serve", ...args], { ...options, env });
  const ended = finished.finally(() => data && rmSync(data, { recursive: true, force: true }));
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => line.startsWith("http://") && resolve(line));
    void ended.then(({ status, stderr }) => reject(new Error(`the server ended with status ${status}: ${stderr}`)));
  });
  return {
    url,
    get pid(): number {
      return Number(this.logs().findLast(({ msg }) => msg === "serving")!.pid);
    },
    errorOutput: () => output.stderr,
    logs: () => [...output.stderr.matchAll(/^(\{.*\})\n/gm)].map(([line]) => JSON.parse(line)),
    async metric(name: string): Promise<number> {
      const token = args.includes("--admin-token")
        ? args[args.indexOf("--admin-token") + 1]
        : options.env?.MARCHLAND_ADMIN_TOKEN;
      const headers = token ? { authorization: `Bearer ${token}` } : undefined;
      const text = await (await fetch(`${url}/metrics`, { headers })).text();
      const series = text.matchAll(new RegExp(`^marchland_${name}(?:\\{.*\\})? (\\S+)$`, "gm"));
      return [...series].reduce((sum, [, value]) => sum + Number(value), 0);
    },
    stop(signal = "SIGTERM"): Promise<Finished> {
      child.kill(signal);
      return ended;
    },
  };
}
