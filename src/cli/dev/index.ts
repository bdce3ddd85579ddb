import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { dirname, resolve } from "node:path";
import { InputError, oneLine } from "../../base/errors.ts";
import { shown } from "../../formats/files.ts";
import { secret } from "../../server/host.ts";
import { checkServeOptions, type ServeOptions } from "../../server/options.ts";
import { GRACE_SECONDS } from "../../server/processes/drive.ts";
import { withDefaultData } from "../default-data.ts";
import { Turns } from "../turns.ts";
import type { Answer, Order } from "./orders.ts";
import { FileWatcher } from "./watch.ts";

/** Code that has been saved may never return, and then its process is given up. */
const PATIENCE_MS = (GRACE_SECONDS + 5) * 1000;

/** One version of the world's code, in a process of its own, so that nothing of it outlives a reload. */
class Draft {
  readonly #child: ChildProcess = fork(new URL("draft.js", import.meta.url));
  readonly #ended = once(this.#child, "exit");

  constructor() {
    this.#child.on(
      "exit",
      (status) => status && console.error("The world has crashed. It starts again at the next save."),
    );
  }

  get alive(): boolean {
    return this.#child.connected;
  }

  async ask(order: Order): Promise<Answer> {
    const child = this.#child;
    const timer = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
    child.send(order, () => {});
    const gone = this.#ended.then((): Answer[] => [{ error: "the world's process ended, or did not answer" }]);
    const [answer] = await Promise.race([once(child, "message"), gone]);
    clearTimeout(timer);
    return answer;
  }

  async end(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }
}

/** Keeps the last good version of a world running on one port, while its files change. */
class Workbench {
  readonly #file: string;
  readonly #turns = new Turns();
  readonly #watch = new FileWatcher((files, onlyMaps) => this.#turns.take(() => this.#saved(files, onlyMaps)));
  #options: ServeOptions;
  #running: Draft | null = null;
  /** Code has been saved that is not running. */
  #outdated = false;
  #closed = false;

  constructor(file: string, options: ServeOptions) {
    this.#file = file;
    this.#options = options;
  }

  async open(): Promise<string> {
    const { url, error } = await this.#turns.take(async () => {
      await this.#watch.add([dirname(this.#file)]);
      return this.#restart();
    });
    if (error) await this.close();
    if (error) throw new InputError(error);
    this.#options = { ...this.#options, port: Number(new URL(url!).port || 80) };
    return url!;
  }

  close(): Promise<void> {
    return this.#turns.take(async () => {
      this.#closed = true;
      await this.#watch.close();
      await this.#running?.ask({ kind: "stop" });
      await this.#running?.end();
    });
  }

  async #saved(files: readonly string[], onlyMaps: boolean): Promise<void> {
    if (this.#closed) return;
    this.#outdated ||= !onlyMaps || !this.#running?.alive;
    let answer = this.#outdated ? { needsRestart: true } : await this.#running!.ask({ kind: "remap" });
    if (answer.needsRestart) answer = await this.#restart();
    const { error, folders = [] }: Answer = answer;
    await this.#watch.add(folders);
    await this.#running?.ask({ kind: "problem", text: error ?? null });
    const outcome = error === undefined ? `reloaded ${files.map(shown).join(", ")}` : `marchland: ${error}`;
    console.error(oneLine(outcome));
    if (error !== undefined && this.#running?.alive) console.error("The last good world runs on.");
  }

  /** The old version stops only once the new one has loaded, and comes back if that cannot start. */
  async #restart(): Promise<Answer> {
    const [old, next] = [this.#running, new Draft()];
    const start: Order = { kind: "start", options: this.#options };
    let answer = await next.ask({ kind: "load", file: this.#file, unit: this.#options.unit });
    if (!answer.error) {
      await this.#watch.add(answer.folders!);
      await old?.ask({ kind: "stop" });
      answer = await next.ask(start);
      if (answer.error) await old?.ask(start);
    }
    if (!answer.error) [this.#running, this.#outdated] = [next, false];
    await (answer.error ? next : old)?.end();
    return answer;
  }
}

/** Runs until a signal has stopped the world. */
export async function devCommand(file: string, flags: ServeOptions): Promise<void> {
  const { adminToken = secret() } = flags;
  checkServeOptions({ ...flags, adminToken });
  const signalled = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  const openIn = async (data: string): Promise<{ bench: Workbench; url: string }> => {
    const bench = new Workbench(resolve(file), { ...flags, adminToken, data });
    return { bench, url: await bench.open() };
  };
  const { bench, url } = await (flags.data ? openIn(flags.data) : withDefaultData(file, openIn));
  console.log(`${url}\n${url}/inspector#token=${encodeURIComponent(adminToken)}`);
  console.error("Play at the first link, and edit at the second. Saved files are reloaded.");
  await signalled;
  await bench.close();
}
