import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { dirname, resolve } from "node:path";
import { InputError, oneLine } from "../../base/errors.ts";
import { shown } from "../../formats/files.ts";
import { secret } from "../../server/host.ts";
import { checkServeOptions, type ServeOptions } from "../../server/options.ts";
import { GRACE_SECONDS } from "../../server/processes/run-member.ts";
import { withDefaultData } from "../default-data.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { DevReply, DevRequest } from "./messages.ts";
import { FileWatcher } from "./watch.ts";

/** Saved code may hang, so a process that does not answer within this time is killed. */
const REPLY_TIMEOUT_MS = (GRACE_SECONDS + 5) * 1000;

/** One version of the world's code, in a process of its own, so that nothing of it outlives a reload. */
class WorldProcess {
  readonly #child: ChildProcess = fork(new URL("world-process.js", import.meta.url));
  readonly #ended = once(this.#child, "exit");

  /** `hung` is called if the process's watchdog ends it. */
  constructor(hung: () => void) {
    this.#child.on("exit", (status, signal) => {
      if (signal === "SIGKILL" && !this.#child.killed) hung();
      else if (status) console.error("The world has crashed. It starts again at the next save.");
    });
  }

  get alive(): boolean {
    return this.#child.connected;
  }

  async ask(request: DevRequest): Promise<DevReply> {
    const child = this.#child;
    const timer = setTimeout(() => child.kill("SIGKILL"), REPLY_TIMEOUT_MS);
    child.send(request, () => {});
    const gone = this.#ended.then((): DevReply[] => [{ error: "the world's process ended, or did not answer" }]);
    const [reply] = await Promise.race([once(child, "message"), gone]);
    clearTimeout(timer);
    return reply;
  }

  async end(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }
}

/** Keeps the last good version of a world running on one port, while its files change. */
class DevServer {
  readonly #file: string;
  readonly #queue = new SerialQueue();
  readonly #watch = new FileWatcher((files, onlyMaps) => this.#queue.add(() => this.#saved(files, onlyMaps)));
  #options: ServeOptions;
  #running: WorldProcess | null = null;
  /** Code has been saved that is not running. */
  #outdated = false;
  #closed = false;

  constructor(file: string, options: ServeOptions) {
    this.#file = file;
    this.#options = options;
  }

  async open(): Promise<string> {
    const { url, error } = await this.#queue.add(async () => {
      await this.#watch.add([dirname(this.#file)]);
      return this.#restart(true);
    });
    if (error) await this.close();
    if (error) throw new InputError(error);
    this.#options = { ...this.#options, port: Number(new URL(url!).port || 80) };
    return url!;
  }

  close(): Promise<void> {
    return this.#queue.add(async () => {
      this.#closed = true;
      await this.#watch.close();
      await this.#running?.ask({ kind: "stop" });
      await this.#running?.end();
    });
  }

  async #saved(files: readonly string[], onlyMaps: boolean): Promise<void> {
    if (this.#closed) return;
    this.#outdated ||= !onlyMaps || !this.#running?.alive;
    let reply = this.#outdated ? { needsRestart: true } : await this.#running!.ask({ kind: "remap" });
    if (reply.needsRestart) reply = await this.#restart(true);
    const { error, folders = [] }: DevReply = reply;
    await this.#watch.add(folders);
    await this.#running?.ask({ kind: "problem", text: error ?? null });
    const outcome = error === undefined ? `reloaded ${files.map(shown).join(", ")}` : `marchland: ${error}`;
    console.error(oneLine(outcome));
    if (error !== undefined && this.#running?.alive) console.error("The last good world runs on.");
  }

  async #recover(hung: WorldProcess): Promise<void> {
    if (this.#closed || this.#running !== hung) return;
    const { error } = await this.#restart(false);
    console.error(oneLine(error ? `marchland: ${error}` : "The world hung, and has been started again."));
  }

  /** The old version stops only once the new version has loaded, and starts again if the new version cannot start. */
  async #restart(isNewCode: boolean): Promise<DevReply> {
    const old = this.#running;
    const next: WorldProcess = new WorldProcess(() => this.#queue.add(() => this.#recover(next)));
    const start: DevRequest = { kind: "start", options: this.#options, isNewCode };
    let reply = await next.ask({ kind: "load", file: this.#file, unit: this.#options.unit });
    if (!reply.error) {
      await this.#watch.add(reply.folders!);
      await old?.ask({ kind: "stop" });
      reply = await next.ask(start);
      if (reply.error) await old?.ask(start);
    }
    if (!reply.error) [this.#running, this.#outdated] = [next, false];
    await (reply.error ? next : old)?.end();
    return reply;
  }
}

/** Runs until a signal has stopped the world. */
export async function devCommand(file: string, flags: ServeOptions): Promise<void> {
  const { adminToken = secret() } = flags;
  checkServeOptions({ ...flags, adminToken });
  const signalled = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  const openIn = async (data: string): Promise<{ server: DevServer; url: string }> => {
    const server = new DevServer(resolve(file), { ...flags, adminToken, data });
    return { server, url: await server.open() };
  };
  const { server, url } = await (flags.data ? openIn(flags.data) : withDefaultData(file, openIn));
  console.log(`${url}\n${url}/inspector#token=${encodeURIComponent(adminToken)}`);
  console.error("Play at the first link, and edit at the second. Saved files are reloaded.");
  await signalled;
  await server.close();
}
