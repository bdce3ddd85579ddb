import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { dirname, resolve } from "node:path";
import { InputError, oneLine } from "../../base/errors.ts";
import { shown } from "../../formats/files.ts";
import { secret } from "../../server/host.ts";
import { checkServeOptions, type ServeOptions } from "../../server/options.ts";
import { type ServerExit, Supervisor } from "../../server/processes/supervisor.ts";
import { withDefaultData } from "../default-data.ts";
import { SerialQueue } from "../serial-queue.ts";
import { type DevMessage, type DevReply, type DevRequest, type DevSettings, SETTINGS_VARIABLE } from "./messages.ts";
import { type PageCommand, startPageCommand } from "./page-command.ts";
import { FileWatcher } from "./watch.ts";

/** Saved code may hang while it loads, so a process that has not started within this time is killed. */
const START_TIMEOUT_MS = 60_000;
const ENDED = "the world's process ended, or did not answer";
const WAITING = "The world starts when this is mended, in the editor or in its files.";

/** Keeps the last good version of a world running on one port, while its files change. */
class DevServer {
  readonly #queue = new SerialQueue();
  readonly #watch = new FileWatcher((files, onlyMaps) => this.#queue.add(() => this.#saved(files, onlyMaps)));
  readonly #supervisor = new Supervisor((env) => this.#fork(env));
  readonly #messages = new EventEmitter();
  readonly #folders = new Set<string>();
  /** Resolves when the world first runs. */
  readonly hasRun = once(this.#messages, "running");
  #settings: DevSettings;
  /** Resolves when the world has ended. Null while it is not running. */
  #running: Promise<ServerExit> | null = null;
  /** Resolves when the process has ended that serves only the editor, for a broken world. Null if there is none. */
  #editorOnly: Promise<ServerExit> | null = null;
  /** Code has been saved that is not running. */
  #outdated = false;

  constructor(file: string, options: ServeOptions) {
    this.#settings = { file, options, isNewCode: true, isFirst: true };
  }

  async open(): Promise<string> {
    const { url, error } = await this.#queue.add(async () => {
      await this.#watch.add([dirname(this.#settings.file)]);
      const outcome = await this.#start(true);
      await this.#watch.add([...this.#folders]);
      return outcome;
    });
    if (url === undefined) throw new InputError(error!);
    if (error) console.error(`${oneLine(`marchland: ${error}`)}\n${WAITING}`);
    return url;
  }

  close(): Promise<void> {
    this.#supervisor.signal("SIGTERM");
    return this.#queue.add(async () => {
      await this.#watch.close();
      await (this.#running ?? this.#editorOnly);
    });
  }

  #fork(env: NodeJS.ProcessEnv): ChildProcess {
    const settings = { [SETTINGS_VARIABLE]: JSON.stringify(this.#settings) };
    const child = fork(new URL("world-process.js", import.meta.url), { env: { ...env, ...settings } });
    return child.on("message", (message: DevMessage | null) => {
      if (message?.dev === "folder") this.#folders.add(message.folder);
      else if (message?.dev === "page") this.#watch.page = message.folder;
      else if (message?.dev === "started") this.#messages.emit("started", message);
    });
  }

  async #start(isNewCode: boolean): Promise<DevReply & { url?: string }> {
    if (this.#editorOnly) this.#supervisor.signal("SIGKILL");
    await this.#editorOnly;
    this.#editorOnly = null;
    if (this.#supervisor.isStopping) return { error: ENDED };
    this.#settings = { ...this.#settings, isNewCode };
    const running = this.#supervisor.run();
    const timer = setTimeout(() => this.#supervisor.signal("SIGKILL"), START_TIMEOUT_MS);
    const outcome: DevReply & { url?: string } = await Promise.race([
      once(this.#messages, "started").then(([started]) => started),
      running.then(({ failure }) => ({ error: failure ?? ENDED })),
    ]);
    clearTimeout(timer);
    this.#messages.removeAllListeners("started");
    this.#settings = { ...this.#settings, isNewCode: true, isFirst: false };
    if (outcome.error !== undefined) {
      if (outcome.url) this.#editorOnly = running;
      return outcome;
    }
    this.#running = running;
    this.#messages.emit("running");
    void running.then((exit) => this.#ended(exit));
    return outcome;
  }

  #ended({ status, signal, failure }: ServerExit): void {
    this.#running = null;
    if (this.#supervisor.isStopping) return;
    if (signal === "SIGKILL") void this.#queue.add(() => this.#recover());
    else if (status)
      console.error(
        oneLine(`The world has crashed${failure ? `: ${failure}` : ""}. It starts again at the next save.`),
      );
  }

  async #recover(): Promise<void> {
    if (this.#supervisor.isStopping || this.#running) return;
    const { error } = await this.#start(false);
    console.error(oneLine(error ? `marchland: ${error}` : "The world hung, and has been started again."));
  }

  #ask(request: DevRequest): Promise<DevReply> {
    const child = this.#supervisor.server!;
    return new Promise((resolve) => {
      const settle = (reply: DevReply): void => {
        child.off("message", hear).off("close", ended);
        resolve(reply);
      };
      const hear = (message: DevMessage | null): void => void (message?.dev === "reply" && settle(message));
      const ended = (): void => settle({ error: ENDED });
      child.on("message", hear).on("close", ended);
      child.send(request, (error) => error && ended());
    });
  }

  async #saved(files: readonly string[], onlyMaps: boolean): Promise<void> {
    if (this.#supervisor.isStopping) return;
    this.#outdated ||= !onlyMaps || !this.#running;
    let reply: DevReply = this.#outdated ? { needsReload: true } : await this.#ask({ dev: "remap" });
    if (reply.needsReload) {
      reply = await (this.#running ? this.#ask({ dev: "reload" }) : this.#start(true));
      this.#outdated &&= reply.error !== undefined;
    }
    const { error } = reply;
    await this.#watch.add([...this.#folders]);
    if (this.#running) await this.#ask({ dev: "problem", text: error ?? null });
    const outcome = error === undefined ? `reloaded ${files.map(shown).join(", ")}` : `marchland: ${error}`;
    console.error(oneLine(outcome));
    if (error !== undefined) console.error(this.#running ? "The last good world runs on." : WAITING);
  }
}

/** Runs until a signal has stopped the world, or the page's command has ended. */
export async function devCommand(file: string, command: readonly string[], flags: ServeOptions): Promise<void> {
  const { adminToken = secret() } = flags;
  checkServeOptions({ ...flags, adminToken });
  const signalled = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  let server: DevServer | undefined;
  let page: PageCommand | undefined;
  const events = new EventEmitter();
  const pageEnded = once(events, "page").then(() => page?.ended);
  const serveIn = async (data: string): Promise<void> => {
    server = new DevServer(resolve(file), { ...flags, base: dirname(resolve(file)), adminToken, data });
    const url = await server.open();
    console.log(`${url}\n${url}/inspector#token=${encodeURIComponent(adminToken)}`);
    if (command.length === 0)
      console.error("Play at the first link, and edit at the second. Saved files are reloaded.");
    else {
      console.error("Those are the world and its editor. Play at the link below. Saved files are reloaded.");
      page = startPageCommand(command, url);
      events.emit("page");
    }
    // A data folder becomes this world's only once its store has accepted the world.
    await server.hasRun;
  };
  const serving = flags.data ? serveIn(flags.data) : withDefaultData(file, serveIn);
  try {
    await Promise.race([serving.then(() => signalled), signalled, pageEnded]);
  } finally {
    // A world that is still starting may yet start the command.
    await server?.close();
    await page?.stop();
  }
}
