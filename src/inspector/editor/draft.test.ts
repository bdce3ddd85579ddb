import { expect, test } from "vitest";
import type { MapPlace } from "../../protocol/wire/inspector.ts";
import { Draft } from "./draft.ts";
import { withTemplate } from "./templates.ts";

function marker(name: string, x = 0, key = `marker ${name}#0`): MapPlace {
  return { kind: "marker", key, source: "map", value: { name, class: "", x, y: 0, z: 0, heading: 0, properties: {} } };
}

function draftOf(...places: MapPlace[]) {
  const draft = new Draft();
  draft.rebase(places);
  return draft;
}

test("a drag is undone in one step, and what is back as it was is no change", () => {
  const [draft, drag] = [draftOf(marker("a")), {}];
  for (const x of [1, 2, 3]) draft.put("marker a#0", marker("a", x), drag);
  draft.undo();
  expect([draft.places, draft.canUndo]).toEqual([[marker("a")], false]);
  draft.redo();
  expect(draft.places).toEqual([marker("a", 3)]);
  draft.put("marker a#0", marker("a"));
  draft.put("new 1", marker("b", 0, "new 1"));
  draft.put("new 1", null);
  expect(draft.changes()).toEqual([]);
});

test("changes follow their places when the file changes under them, and a clash is named", () => {
  const draft = draftOf(marker("a"), marker("b"), marker("c"), marker("d"));
  draft.put("marker a#0", null);
  draft.put("marker b#0", marker("b", 1));
  draft.put("marker c#0", marker("c", 1));
  draft.put("marker d#0", marker("d"));
  draft.rebase([marker("z"), marker("a"), marker("b", 7), marker("d", 7)]);
  expect(draft.conflicts).toEqual(["b", "c"]);
  expect(draft.changes().map(({ change }) => change)).toEqual([
    { action: "remove", list: "markers", index: 1 },
    { action: "replace", list: "markers", index: 2, value: marker("b", 1).value },
    { action: "add", list: "markers", value: marker("c", 1).value },
  ]);
});

test("a save whose reply is lost is recognised, and the changes made since then stay", () => {
  const twin = (x: number, rank: number) => marker("a", x, `marker a#${rank}`);
  const draft = draftOf(twin(1, 0), twin(2, 1));
  draft.put("marker a#0", null);
  draft.put("new 0", marker("b", 0, "new 0"));
  const saved = [twin(2, 0), marker("b")];
  draft.expectSave(saved);
  draft.put("new 0", marker("b", 5, "new 0"));
  draft.rebase([twin(1, 0), twin(2, 1)]);
  expect(draft.size).toBe(2);

  expect(draft.rebase([...saved, marker("by hand")]).get("new 0")).toBe("marker b#0");
  expect(draft.changes().map(({ change }) => change)).toEqual([
    { action: "replace", list: "markers", index: 1, value: marker("b", 5).value },
  ]);
  while (draft.canUndo) draft.undo();
  expect(draft.places.map(({ value }) => value)).toEqual(
    [twin(2, 0), marker("by hand"), twin(1, 0)].map((at) => at.value),
  );
});

test("a template joins the triggers that a zone has, and overwrites nothing", () => {
  const merged = withTemplate({ OnEnter: "greet", message: "Mine" }, { onEnter: "enterMessage", message: "Hi", a: 1 });
  expect(merged).toEqual({ OnEnter: "greet, enterMessage", message: "Mine", a: 1 });
});
