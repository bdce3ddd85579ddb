// PostgreSQL, NATS, and a relay that puts a distance between a process and its database.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { findPrograms } from "../../scripts/programs.js";
import { cores } from "../harness/machine.js";

const host = "127.0.0.1";

async function listening(server) {
  await once(server.listen(0, host), "listening");
  return server.address().port;
}

async function freePort() {
  const server = createServer();
  const port = await listening(server);
  await once(server.close(), "close");
  return port;
}

/** Both servers share the clients' core. */
function startService(start, options, ready) {
  const child = start({ core: cores().clients, log: "pipe", ...options });
  return new Promise((resolve) => child.stderr.on("data", (text) => ready.test(text) && resolve()));
}

/** Gives its port. `fsync` is on, as it is by default. */
export async function startPostgres({ folder, start }) {
  const { postgres } = findPrograms();
  if (!postgres) throw new Error("PostgreSQL is not installed");
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g"), cwd: folder } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const [data, port, env] = [join(folder, "postgres"), await freePort(), { LC_ALL: "C" }];
  const init = ["-D", data, "-U", "marchland", "-A", "trust", "-E", "UTF8", "--no-sync"];
  execFileSync(join(postgres, "initdb"), init, { env, ...user });
  const args = ["-D", data, "-h", host, "-p", String(port), "-k", ""];
  const options = { label: "PostgreSQL", program: join(postgres, "postgres"), args, env, user, signal: "SIGQUIT" };
  await startService(start, options, /ready to accept connections/);
  return port;
}

/** Gives its URL. */
export async function startNats({ start }) {
  const { nats } = findPrograms();
  if (!nats) throw new Error("nats-server is not installed");
  const port = await freePort();
  const args = ["--addr", host, "--port", String(port)];
  await startService(start, { label: "NATS", program: nats, args }, /Server is ready/);
  return `nats://${host}:${port}`;
}

/** Gives the port of a relay to `port`. It runs in this process, which is otherwise idle, and does not keep that alive. */
export function startRelay(port, roundTripMs) {
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host, port, noDelay: true });
    const forward = (from, to) => {
      from.on("data", (bytes) => setTimeout(() => to.write(bytes), roundTripMs / 2));
      from.on("close", () => setTimeout(() => to.destroy(), roundTripMs / 2));
      // A socket closes after an error.
      from.on("error", () => {});
    };
    forward(near, far);
    forward(far, near);
  });
  return listening(server.unref());
}
