import { closeSync, openSync, writeSync } from "node:fs";

export const side = 8192;

/** Mountains, hills, and bumps of a few centimetres that no predictor foresees. */
export function heightAt(x, y) {
  const bump = 0.05 * Math.sin(x * 12.9898 + y * 78.233);
  return 200 + 150 * Math.sin(x / 700) * Math.cos(y / 900) + 8 * Math.sin(x / 31 + y / 47) + bump;
}

export function writeTerrain(file) {
  const handle = openSync(file, "w");
  const row = new Float32Array(side);
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) row[x] = heightAt(x, y);
    writeSync(handle, row);
  }
  closeSync(handle);
}
