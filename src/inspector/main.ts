import { poll, reasonOf, sentence, watchToken } from "./api.ts";
import { Editor } from "./editor.ts";
import { watchKeys } from "./keys.ts";
import { LOOK_MS } from "./life.ts";
import { Page } from "./page.ts";
import { watchPointer } from "./pointer.ts";

const REFRESH_MS = 1000;

watchToken();
const page = new Page();
const { map } = page;
const editor = new Editor(page);
page.editor = editor;
watchPointer(map.canvas, map.camera, () => (editor.active ? editor.tools : page));
watchKeys(editor);

const failed = (error: unknown): void => page.tell(`${sentence(reasonOf(error))} Trying again…`, false);
void poll(REFRESH_MS, () => page.refresh(), failed);
void poll(LOOK_MS, () => page.look(), failed);

let restUntilMs = 0;
requestAnimationFrame(function frame(): void {
  requestAnimationFrame(frame);
  const nowMs = performance.now();
  if (nowMs < restUntilMs) return;
  map.paint(nowMs);
  // The server is often on the same machine, so painting takes a part of a core at most.
  restUntilMs = nowMs + Math.max(25, 3 * (performance.now() - nowMs));
});
