import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { InputError, messageOf } from "../../base/errors.ts";

/** For each of libpq's modes, and the driver's own `no-verify`, the modes to try in order. */
const SSL_MODES = new Map([
  ["disable", ["disable"]],
  ["allow", ["disable", "require"]],
  ["prefer", ["require", "disable"]],
  ["require", ["require"]],
  ["no-verify", ["prefer"]],
  ["verify-ca", ["verify-ca"]],
  ["verify-full", ["verify-full"]],
]);

export interface PostgresUrl {
  /** Names the database for messages, without the credentials. */
  readonly name: string;
  /** Connection strings for the driver. A second one is for a server that refuses the first one's choice of TLS. */
  readonly attempts: readonly string[];
  /** From a parameter that other drivers know, and that PostgreSQL itself never sees. */
  readonly schema: string | null;
}

export function parsePostgresUrl(url: string): PostgresUrl {
  const malformed = new InputError(
    "The PostgreSQL URL is not of the form postgres://user:password@host:port/database. " +
      'Any "/", "?", "#" or "@" in the name or password must be percent-encoded.',
  );
  // Otherwise the parser would take part of the password for the host or the database, and errors would quote it.
  if (/\/\/.*[/?#].*@/s.test(url)) throw malformed;
  const [, base, query] = /^([^?#]*)\??([^#]*)/.exec(url)!;
  const parameters = new URLSearchParams(query);
  const schema = parameters.get("schema") ?? parameters.get("currentSchema") ?? parameters.get("search_path");
  // The driver encodes a URL that has a space all over again.
  const attempts = withSslModes(parameters).map((each) => `${base!.replaceAll(" ", "%20")}?${each}`);
  try {
    const [{ host, port, database }] = attempts.map((each) => new pg.Client(each)) as [pg.Client];
    return { name: `PostgreSQL at ${host}:${port}/${database ?? ""}`, attempts, schema };
  } catch (error) {
    if (error instanceof TypeError || error instanceof URIError) throw malformed;
    throw new InputError(`The PostgreSQL URL cannot be used: ${messageOf(error)}`);
  }
}

/** Gives `sslmode` and its files the meanings and the defaults that they have in libpq. */
function withSslModes(given: URLSearchParams): URLSearchParams[] {
  const parameters = new URLSearchParams(given);
  for (const key of ["sslmode", "sslrootcert", "sslcert", "sslkey"]) {
    const value = process.env[`PG${key.toUpperCase()}`];
    if (value && !parameters.has(key)) parameters.set(key, value);
  }
  const usualRoot = join(homedir(), ".postgresql", "root.crt");
  if (parameters.get("sslrootcert") === "system") {
    parameters.delete("sslrootcert");
    parameters.set("sslmode", "verify-full");
  } else if (!given.has("sslmode") && [...given.keys()].some((key) => key.startsWith("ssl"))) {
    // The driver's own ways to ask for TLS, which check the certificate in full.
    return [given];
  } else if (!parameters.has("sslrootcert") && existsSync(usualRoot)) parameters.set("sslrootcert", usualRoot);

  const modes = SSL_MODES.get(parameters.get("sslmode") ?? "prefer");
  if (!modes) throw new InputError(`PostgreSQL's sslmode must be one of ${[...SSL_MODES.keys()].join(", ")}.`);
  parameters.set("uselibpqcompat", "true");
  return modes.map((mode) => {
    parameters.set("sslmode", mode);
    return new URLSearchParams(parameters);
  });
}
