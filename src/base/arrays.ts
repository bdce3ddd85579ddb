/** The array itself if it is long enough, or else a copy with room to spare. */
export function enlarged<T extends Float64Array | Float32Array | Int32Array | Uint8Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(2 * length);
  larger.set(array);
  return larger;
}
