import type { Gunzip, Inflate, ZlibError } from "minizlib";
import { refuse } from "../files.ts";

/** Inflates lazily, consuming only as much input as the requested output needs. */
export function* inflate(stream: Gunzip | Inflate, input: Iterable<Buffer>, place: string): Generator<Buffer> {
  const output: Buffer[] = [];
  stream.on("data", (piece) => output.push(piece));
  stream.on("error", (error) => {
    const { code, message } = error as ZlibError;
    refuse(place, code === "Z_BUF_ERROR" ? "it is cut short" : `it is damaged (${message})`);
  });
  for (const piece of input) {
    stream.write(piece);
    yield* output.splice(0);
  }
  stream.end();
  yield* output;
}
