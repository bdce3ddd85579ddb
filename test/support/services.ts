import { type ChildProcess, execFile, execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findPrograms } from "../../scripts/programs.js";

export interface Service {
  readonly url: string;
  /** Ends the server and deletes its data. */
  stop(): Promise<void>;
  /** Ends the server and starts it again, on the same port and with the same data. `whileDown` runs in between. */
  restart(whileDown?: () => Promise<void>): Promise<void>;
}

export interface NatsService extends Service {
  /** For SIGSTOP and SIGCONT: a server that is there but silent. */
  signal(name: NodeJS.Signals): void;
}

interface Recipe {
  readonly url: string;
  readonly program: string;
  readonly args: readonly string[];
  readonly options: SpawnOptions & { cwd: string };
  /** What it prints once it takes connections. */
  readonly ready: RegExp;
  readonly stopSignal: NodeJS.Signals;
}

const programs = findPrograms();

/** For `describe.skipIf`. `chromium` is the browser's path. */
export const available: Record<"nats" | "postgres" | "nginx" | "caddy" | "coturn", boolean> & {
  chromium: string | null;
} = {
  nats: programs.nats !== null,
  postgres: programs.postgres !== null,
  nginx: programs.nginx !== null,
  caddy: programs.caddy !== null,
  coturn: programs.coturn !== null,
  chromium: programs.chromium,
};

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function untilReady(child: ChildProcess, { program, ready }: Recipe): Promise<void> {
  return new Promise((resolve, reject) => {
    let log = "";
    for (const output of [child.stdout, child.stderr]) {
      output?.on("data", (chunk: Buffer) => {
        log = log.slice(-4000) + chunk.toString();
        if (ready.test(log)) resolve();
      });
    }
    child.once("error", reject);
    child.once("close", () => reject(new Error(`${program} ended before it was ready:\n${log}`)));
  });
}

async function run(recipe: Recipe): Promise<NatsService> {
  let child: ChildProcess;
  const kill = (): boolean => child.kill(recipe.stopSignal);
  const start = (): Promise<void> => {
    child = spawn(recipe.program, recipe.args, { ...recipe.options, stdio: ["ignore", "pipe", "pipe"] });
    return untilReady(child, recipe);
  };
  const end = async (): Promise<void> => {
    if (kill()) await once(child, "exit");
  };
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    await end();
    rmSync(recipe.options.cwd, { recursive: true, force: true });
  };

  process.on("exit", kill);
  try {
    await start();
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    url: recipe.url,
    stop,
    async restart(whileDown?: () => Promise<void>): Promise<void> {
      await end();
      try {
        await whileDown?.();
      } finally {
        await start();
      }
    },
    signal: (name) => child.kill(name),
  };
}

/** `args` are further options for nats-server. It is always ended as if it had crashed. */
export async function startNats(args: readonly string[] = []): Promise<NatsService> {
  if (!programs.nats) throw new Error("nats-server is not installed");
  const port = await freePort();
  return run({
    url: `nats://127.0.0.1:${port}`,
    program: programs.nats,
    args: ["--addr", "127.0.0.1", "--port", String(port), ...args],
    options: { cwd: mkdtempSync(join(tmpdir(), "marchland-nats-")) },
    ready: /Server is ready/,
    stopSignal: "SIGKILL",
  });
}

/** A reverse proxy. Each entry of `locations` is a path and its directives. */
export async function startNginx(locations: Readonly<Record<string, string>>): Promise<Service> {
  const port = await freePort();
  const blocks = Object.entries(locations).map(([path, directives]) => `location ${path} { ${directives} }`);
  return startNginxSite(`http://127.0.0.1:${port}`, `server { listen 127.0.0.1:${port}; ${blocks.join(" ")} }`);
}

/** `site` goes into the `http` block, and must listen at `url`. */
export async function startNginxSite(url: string, site: string): Promise<Service> {
  if (!programs.nginx) throw new Error("nginx is not installed");
  const cwd = mkdtempSync(join(tmpdir(), "marchland-nginx-"));
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const main = "daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}";
  writeFileSync(join(cwd, "nginx.conf"), `${main} http { access_log off; ${folders.join(" ")} ${site} }`);
  return run({
    url,
    program: programs.nginx,
    args: ["-p", cwd, "-c", "nginx.conf", "-e", "stderr"],
    options: { cwd },
    ready: /getrlimit/,
    stopSignal: "SIGKILL",
  });
}

/** Caddy signs the certificate of `site` itself, with the authority in the file `ca`, and contacts no other host. */
export async function startCaddy(url: string, site: string): Promise<Service & { ca: string }> {
  if (!programs.caddy) throw new Error("Caddy is not installed");
  const cwd = mkdtempSync(join(tmpdir(), "marchland-caddy-"));
  const certificates = ["local_certs", "skip_install_trust", "ocsp_stapling off"];
  const listeners = ["admin off", "default_bind 127.0.0.1", "auto_https disable_redirects"];
  writeFileSync(join(cwd, "Caddyfile"), ["{", ...certificates, ...listeners, "}", site].join("\n"));
  const service = await run({
    url,
    program: programs.caddy,
    args: ["run", "--config", "Caddyfile"],
    options: { cwd, env: { HOME: cwd, XDG_DATA_HOME: cwd, XDG_CONFIG_HOME: cwd } },
    ready: /certificate obtained successfully/,
    stopSignal: "SIGKILL",
  });
  return { ...service, ca: join(cwd, "caddy/pki/authorities/local/root.crt") };
}

/** A TURN server that listens and relays on 127.0.0.1 alone, and refuses every other peer. */
export async function startCoturn(secret: string): Promise<Service> {
  if (!programs.coturn) throw new Error("coturn is not installed");
  const port = await freePort();
  const cwd = mkdtempSync(join(tmpdir(), "marchland-coturn-"));
  const addresses = ["--listening-ip=127.0.0.1", "--relay-ip=127.0.0.1", `--listening-port=${port}`];
  const peers = ["--allow-loopback-peers", "--denied-peer-ip=0.0.0.0-255.255.255.255", "--allowed-peer-ip=127.0.0.1"];
  const unused = ["-n", "--no-cli", "--no-tcp", "--no-tls", "--no-dtls", "--no-rfc5780", "--no-multicast-peers"];
  const auth = ["--use-auth-secret", `--static-auth-secret=${secret}`, "--realm=marchland.test"];
  const files = ["--db=turndb", "--pidfile=turn.pid", "--log-file=stdout", "--relay-threads=1"];
  return run({
    url: `turn:127.0.0.1:${port}`,
    program: programs.coturn,
    args: [...addresses, ...peers, ...unused, ...auth, ...files],
    options: { cwd },
    ready: /Total auth threads|SQLite DB connection success/,
    stopSignal: "SIGKILL",
  });
}

/** PostgreSQL refuses to run as root. */
function postgresUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** Its user may create databases, and needs no password. Ending it breaks off whatever is in progress. */
export async function startPostgres(): Promise<Service> {
  if (!programs.postgres) throw new Error("PostgreSQL is not installed");
  const dir = mkdtempSync(join(tmpdir(), "marchland-postgres-"));
  const user = postgresUser();
  if (user) chownSync(dir, user.uid, user.gid);
  const options = { cwd: dir, env: { ...process.env, LC_ALL: "C" }, ...user };
  const init = ["--pgdata", dir, "--username=marchland", "--auth=trust", "--encoding=UTF8", "--no-sync"];
  await promisify(execFile)(join(programs.postgres, "initdb"), init, options);

  const port = await freePort();
  return run({
    url: `postgres://marchland@127.0.0.1:${port}/postgres`,
    program: join(programs.postgres, "postgres"),
    // No test cuts the power, and syncing a new cluster's thousand files would make each restart take seconds.
    args: ["-D", dir, "-h", "127.0.0.1", "-p", String(port), "-c", "unix_socket_directories=", "-c", "fsync=off"],
    options,
    ready: /ready to accept connections/,
    stopSignal: "SIGINT",
  });
}
