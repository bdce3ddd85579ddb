import { expect, onTestFinished, test, vi } from "vitest";
import { showProgress } from "./progress.ts";

/** What is written for reports at these times. */
function linesFor(what: string, ...reports: [ms: number, fraction: number][]): unknown[] {
  onTestFinished(() => void vi.restoreAllMocks());
  const now = vi.spyOn(performance, "now");
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const progress = showProgress();
  for (const [ms, fraction] of reports) {
    now.mockReturnValue(ms);
    progress(what, fraction);
  }
  return write.mock.calls.map(([line]) => line);
}

test("a quick import is silent", () => {
  expect(linesFor("a.oar", [5000, 0.1], [5900, 1])).toEqual([]);
});

test("a slow import is reported twice a second, and when it is done", () => {
  expect(linesFor("a.oar", [0, 0.1], [1000, 0.3], [1400, 0.5], [1500, 0.999], [1501, 1])).toEqual([
    "Reading a.oar: 30%\n",
    "Reading a.oar: 99%\n",
    "Reading a.oar: 100%\n",
  ]);
});

test("a name cannot steer the terminal", () => {
  expect(linesFor("a\u001b[2J\n.oar", [0, 0], [1000, 0.5])).toEqual(["Reading a [2J .oar: 50%\n"]);
});
