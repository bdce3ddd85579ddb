import { expect, test } from "vitest";
import { isSameWorld } from "./urls.ts";

test.each([
  ["ws://LOCALHOST:4000/play#mat", true],
  ["http://[::1]:4000/play/?name=Ada", true],
  ["http://localhost:4001/play", false],
  ["http://localhost:4000/", false],
  ["https://localhost:4000/play", false],
  ["http://localhost.example.com:4000/play", false],
  ["http://127.0.0.2:4000/play", false],
])("%s is the world at 127.0.0.1:4000/play: %s", (url, same) => {
  expect(isSameWorld(url, "http://127.0.0.1:4000/play/")).toBe(same);
});
