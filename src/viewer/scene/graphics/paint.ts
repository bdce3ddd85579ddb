import { BufferAttribute, type BufferGeometry, Color } from "three";

/** Gives every vertex of a geometry the same colour. */
export function paint(geometry: BufferGeometry, color = "#ffffff"): BufferGeometry {
  const rgb = new Color(color).toArray();
  const colors = new Float32Array(geometry.getAttribute("position").count * 3).map((_, i) => rgb[i % 3]!);
  return geometry.setAttribute("color", new BufferAttribute(colors, 3));
}
