import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { guestKeysIn } from "../../client/connection/guest-keys.ts";
import { guestFile } from "./guest-file.ts";

test("a file with one key for one address finds it by any list that has that address, and for no other world", () => {
  const [path, key] = [join(scratchFolder(), "guest.json"), "0123456789abcdefghijklmnopqrstuv"];
  writeFileSync(path, JSON.stringify({ "marchland guest http://a.test:4000/": key }));
  const open = () => guestKeysIn(guestFile(path)!);
  const urls = ["ws://b.test/", "ws://a.test:4000"];
  expect(open().find(urls)).toBe(key);
  open().keep(urls, key);
  expect([open().find(["http://b.test"]), open().find(["http://b.test/other"])]).toEqual([key, undefined]);
});
