import { inspect } from "node:util";
import { expect, test } from "vitest";
import { InputError } from "../base/errors.ts";
import { checkServeOptions } from "./options.ts";

test.each([
  [{ store: "" }, "not empty"],
  [{ data: " " }, "not empty"],
  [{ host: "" }, "not empty"],
  [{ store: "postgres://127.0.0.1/world", bus: "" }, "not empty"],
  [{ store: "host=127.0.0.1 password=hunter2" }, "must be a URL"],
  [{ store: "postgres:/ann:hunter2@127.0.0.1/world" }, "must be a URL"],
  [{ store: "jdbc:postgresql://127.0.0.1/world?password=hunter2" }, "must be a URL"],
  [{ data: "host=127.0.0.1 password=hunter2" }, "must be a path"],
  [{ data: "postgres://ann:hunter2@127.0.0.1/world" }, "must be a path"],
])("%j is refused, and no password is shown", async (options, cause) => {
  const error = await (async () => checkServeOptions(options))().catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(inspect(error)).toContain(cause);
  expect(inspect(error)).not.toContain("hunter2");
});

test.each([
  [null, "serve's options must be an object, not null"],
  [{ prot: 1, port: -1 }, `serve's options has no "prot"; it has data, store,`],
  [{ port: "80" }, 'the port must be a number from 0 to 65535, not "80"'],
  [{ port: 70_000 }, "the port must be a number from 0 to 65535, not 70000"],
  [{ storeConnections: 1 }, "a whole number from 2 to 256, not 1"],
  [{ path: "play" }, 'the path must be like "/play", not "play"'],
  [{ role: "both" }, 'the role must be all or gateway or worker, not "both"'],
  [{ role: "worker" }, 'the role "worker" needs a bus'],
  [{ bus: "nats://127.0.0.1" }, "need a store"],
  [{ data: "a", store: "postgres://127.0.0.1/world" }, "not both"],
  [{ origins: ["https://a.example", "https://b.example/"] }, 'with no path, not "https://b.example/"'],
  [{ udpAddress: "[1:2]:4000" }, 'or "[::1]:4000", not "[1:2]:4000"'],
  [{ adminToken: "hunter2" }, /^the admin token must be .* _ -$/],
])("%j is refused with a message that says what is wrong", (options, message) => {
  expect(() => checkServeOptions(options)).toThrow(message);
});
