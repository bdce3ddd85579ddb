import { expect, test } from "vitest";
import { isAllowedOrigin } from "./origins.ts";

const origin = "https://play.example:8443";
const cookie = "marchland-viewer8443=https%3A%2F%2Fplay.example%3A8443";

test.each([
  [true, { host: "play.example:8443" }],
  [true, { host: "play.example" }],
  [true, { "x-forwarded-host": "play.example:8443, inner" }],
  [true, { cookie: `a=b; __Host-${cookie}` }],
  [false, {}],
  [false, { host: "play.example:4000" }],
  [false, { cookie }],
  [false, { cookie: `__Host-${cookie}`, origin: "https://other.example:8443" }],
  [false, { origin: "file://" }],
  [false, { origin: "null" }],
])("a page that is not listed is the world's own (%s) with %j", (allowed, headers) => {
  expect(isAllowedOrigin({ origin, host: "127.0.0.1:4000", ...headers }, ["https://game.example"])).toBe(allowed);
});
