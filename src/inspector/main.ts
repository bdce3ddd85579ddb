import { poll, reasonOf, sentence, watchToken } from "./api.ts";
import { Editor } from "./editor/editor.ts";
import { watchKeys } from "./editor/keys.ts";
import { SNAPSHOT_MS } from "./live-view.ts";
import { Page } from "./page.ts";
import { watchPointer } from "./pointer.ts";
import { Records } from "./records.ts";

const REFRESH_MS = 1000;
const STILL_MS = 300;

watchToken();
const page = new Page();
const { map } = page;
const editor = new Editor(page);
page.editor = editor;
const records = new Records(page);
watchPointer(map.canvas, map.camera, () => (editor.active ? editor.tools : page));
watchKeys(editor);

const failed = (error: unknown): void => page.showStatus(`${sentence(reasonOf(error))} Trying again…`, false);
void poll(REFRESH_MS, () => page.refresh(), failed);
void poll(REFRESH_MS, () => records.refresh(), failed);
void poll(SNAPSHOT_MS, async () => (records.active ? undefined : page.refreshLive()), failed);

let [touched, paintedMs, restMs] = [true, 0, 0];
for (const input of ["pointermove", "click", "wheel", "keydown", "input", "resize"]) {
  addEventListener(input, () => {
    touched = true;
  });
}
requestAnimationFrame(function frame(): void {
  requestAnimationFrame(frame);
  const nowMs = performance.now();
  // The server is often on the same machine, so limit painting to a fraction of a core, and less when nothing moves.
  if (nowMs - paintedMs < (touched || map.live.isAnimating(nowMs) ? restMs : STILL_MS)) return;
  map.paint(nowMs);
  [touched, paintedMs, restMs] = [false, nowMs, Math.max(25, 4 * (performance.now() - nowMs))];
});
