import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { checkServerIdentity, type ConnectionOptions as NodeTlsOptions } from "node:tls";
import { type Authenticator, type ConnectionOptions, credsAuthenticator } from "@nats-io/transport-node";
import { InputError, messageOf } from "../../base/errors.ts";

/** The files that a URL's query may name, after the flags of the `nats` command, with that command's variables. */
const FILES = { creds: "NATS_CREDS", tlsca: "NATS_CA", tlscert: "NATS_CERT", tlskey: "NATS_KEY" };

export interface NatsUrl {
  /** Names the servers for messages, without the credentials. */
  readonly name: string;
  readonly options: ConnectionOptions & { servers: string[] };
  /** Whether `options.tls` is only for a server that offers TLS. */
  readonly tlsIsOptional: boolean;
}

function malformed(): InputError {
  return new InputError(
    "The bus URL is not of the form nats://user:password@host:port (or tls://), with commas between servers. " +
      `Any "/", "?", "#" or "@" in the name or password must be percent-encoded. ` +
      `Its query may have only ${Object.keys(FILES).join(", ")}.`,
  );
}

/** A password may hold a comma, and a server after the first may leave out the scheme. */
function serversOf(list: string): URL[] {
  return list.split(/,\s*(?=(?:nats|tls):\/\/)/i).flatMap((url) => {
    // A path is most likely the rest of a password, and then the host is its start.
    const [, start, hosts, query = ""] =
      /^((?:nats|tls):\/\/(?:[^/?#]*@)?)([^/?#@]+)\/?(\?[^#@]*)?$/i.exec(url.trim()) ?? [];
    if (!hosts) throw malformed();
    return hosts.split(",").map((host) => {
      const text = start + host.trim() + query;
      const server = URL.canParse(text) ? new URL(text) : undefined;
      if (!server?.host || [...server.searchParams.keys()].some((key) => !Object.hasOwn(FILES, key))) throw malformed();
      return server;
    });
  });
}

/** The client has one setting for all servers, so those that give one must agree. */
function agreed(values: readonly (string | null)[], what: string): string | undefined {
  const [value, ...others] = new Set(values.filter(Boolean));
  if (others.length > 0) throw new InputError(`The servers in the bus URL must all have the same ${what}.`);
  return value ?? undefined;
}

/** Reads the file for each connection, so that it can be renewed. An authenticator that throws ends the client for good. */
function credentialsIn(file: string): Authenticator {
  const read = (): Authenticator => {
    const authenticator = credsAuthenticator(readFileSync(file));
    authenticator("trial");
    return authenticator;
  };
  let latest: Authenticator;
  try {
    latest = read();
  } catch (error) {
    throw new InputError(`${file}: cannot use this as a NATS credentials file: ${messageOf(error)}`);
  }
  return (nonce) => {
    try {
      latest = read();
    } catch {
      // It is being replaced. The server says so if the last good one has expired.
    }
    return latest(nonce);
  };
}

/**
 * The client gives Node no name for a server that it dials by IP address, and Node then expects "localhost". Nor does it
 * tell which server it is dialling, so a certificate for any of the listed hosts will do: they are trusted alike.
 */
function identityOf(hosts: readonly string[]): NodeTlsOptions {
  return {
    host: hosts[0],
    checkServerIdentity(name, certificate): Error | undefined {
      const errors = [name, ...hosts].map((host) => checkServerIdentity(host, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
}

export function parseNatsUrl(list: string): NatsUrl {
  const servers = serversOf(list);
  const shared = (what: string, part: (server: URL) => string | null): string | undefined =>
    agreed(servers.map(part), what);
  // The client ignores credentials in a URL, so they are passed apart from it. A name alone is a token.
  const user = percentDecode(shared("user", ({ username }) => username) ?? "");
  const pass = percentDecode(shared("password", ({ password }) => password) ?? "");
  const [creds, caFile, certFile, keyFile] = Object.entries(FILES).map(
    ([key, variable]) =>
      shared(key, ({ searchParams }) => searchParams.get(key)) ??
      (key === "creds" && user ? "" : process.env[variable]),
  );
  const hosts = servers.map(({ hostname }) => hostname.replace(/^\[|\]$/g, ""));
  const required = servers.some(({ protocol }) => protocol === "tls:") || Boolean(caFile || certFile);
  // A server can ask for TLS at a nats:// URL too.
  const tlsIsOptional = !required && hosts.some((host) => isIP(host));
  const addresses = servers.map(({ host }) => host);
  return {
    name: `NATS at ${addresses.join(",")}`,
    tlsIsOptional,
    options: {
      servers: addresses,
      ...(pass ? { user, pass } : user ? { token: user } : {}),
      ...(creds ? { authenticator: credentialsIn(creds) } : {}),
      ...(required || tlsIsOptional ? { tls: { caFile, certFile, keyFile, ...(identityOf(hosts) as object) } } : {}),
    },
  };
}
