import type { Editor } from "./editor.ts";

export function watchKeys(editor: Editor): void {
  addEventListener("keydown", (event) => {
    if (!editor.active || document.body.inert || document.body.dataset.view !== "map") return;
    const { tools, form } = editor;
    const key = `${event.ctrlKey || event.metaKey ? "^" : ""}${event.key.toLowerCase()}`;
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (key === "^s") void editor.save();
    else if (isTyping && !form.hasFocus) return;
    // What is typed into the form is in the draft at once, so the draft undoes it.
    else if (key === "^z") tools.dropCorner() || editor.step(event.shiftKey ? "redo" : "undo");
    else if (key === "^y") editor.step("redo");
    else if (form.hasFocus) return;
    else if (key === "delete" || key === "backspace")
      tools.dropCorner() || (tools.tool === "Select" && !event.repeat && editor.remove());
    else if (key === "escape") tools.use("Select");
    else if (key === "enter" && tools.tool === "Zone") tools.closePolygon();
    else return;
    event.preventDefault();
  });
}
