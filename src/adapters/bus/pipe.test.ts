import { PassThrough } from "node:stream";
import { expect, it } from "vitest";
import { pick, seededRandom } from "../../base/random.ts";
import { Pipe } from "./pipe.ts";

it("carries frames whole and in order, though buffers are reused and the stream is cut anywhere", async () => {
  for (let seed = 1; seed <= 10; seed++) {
    const random = seededRandom(seed);
    const [sent, written, heard] = [[], [], []];
    const wire = new PassThrough().on("data", (chunk) => written.push(chunk));
    const sender = new Pipe(wire, { frame() {}, dropped: () => expect.unreachable() });
    for (let n = 0; n < 40; n++) {
      const body = Buffer.alloc(pick(random, [0, 1, 9, 300, 5000, 5000, n < 10 ? 700_000 : 20]), `${n} `);
      sent.push(`w${n} ${body}`);
      sender.send(`w${n}`, body);
      if (random() < 0.3) await Promise.resolve();
    }
    await sender.close();

    const frame = (_kind, address, body) => heard.push(`${address} ${body}`);
    const receiver = new Pipe(new PassThrough(), { frame, dropped: () => expect.unreachable() });
    const [stream, buffer] = [Buffer.concat(written), Buffer.alloc(8000)];
    for (let at = 0; at < stream.length; ) {
      const count = stream.copy(buffer, 0, at, at + pick(random, [1, 3, 7, 40, 8000]));
      receiver.read(buffer.subarray(0, count));
      buffer.fill(0xff);
      at += count;
    }
    expect(heard).toHaveLength(sent.length);
    expect(heard.findIndex((text, n) => text !== sent[n])).toBe(-1);
  }
});

it("ends when something else has written to it, and counts what is sent afterwards", () => {
  const wire = new PassThrough();
  let dropped = 0;
  const pipe = new Pipe(wire, { frame: () => expect.unreachable(), dropped: (count) => (dropped += count) });
  pipe.read(Buffer.from("a stray line of text\n"));
  pipe.send("w1", Buffer.alloc(1));
  expect([wire.destroyed, dropped]).toEqual([true, 2]);
});
