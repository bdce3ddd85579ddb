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
