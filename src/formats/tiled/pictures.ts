import { quote } from "../../base/errors.ts";
import { extensionOf, readBytes, shown } from "../files.ts";
import type { Warnings } from "../warnings.ts";
import type { Picture } from "./model.ts";
import type { TiledNode } from "./node.ts";

/** Only image files are allowed, since the server sends these files to clients. */
const EXTENSIONS = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"];
export const MAX_PIXELS = 1_000_000;

/** The picture of a tileset, a tile or an image layer. Null if it names none. */
export function readPicture(owner: TiledNode, warnings: Warnings): Picture | null {
  const node = owner.xml ? owner.child("image") : owner;
  const reference = node?.text(owner.xml ? "source" : "image", "").trim();
  if (!node || !reference) return null;
  const prefix = owner.xml ? "" : "image";
  const width = node.integer(`${prefix}width`, 0, MAX_PIXELS, 0);
  const height = node.integer(`${prefix}height`, 0, MAX_PIXELS, 0);
  const file = warnings.find(owner.file, "picture", reference);
  const leaveOut = (why: string): Picture => {
    warnings.add(shown(owner.file), `picture ${quote(reference)} is not drawn: ${why}`, `picture ${file}`);
    return { file: null, width, height };
  };

  if (file === null) return { file, width, height };
  if (!EXTENSIONS.includes(extensionOf(file))) return leaveOut(`its extension is not one of ${EXTENSIONS.join(", ")}`);
  if (width > 0 && height > 0) return { file, width, height };
  // For a long time, Tiled wrote no size for the image layers of a JSON map.
  const png = readBytes(file);
  if (png.length < 24 || png.toString("latin1", 12, 16) !== "IHDR") {
    return leaveOut("its size is not stated; save the file again in a current Tiled");
  }
  return { file, width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}
