import { expect, test } from "vitest";
import { Links } from "./links.ts";

/** The links of region `b`, in its life 2. Items are plain texts. */
function linksOf() {
  const holder = { worker: "w1", epoch: 5, life: 5 };
  const told = [];
  const site = { host: { steady: () => 0 }, reach: () => holder, tell: (message) => told.push(message) };
  return { links: new Links(site as never, "b", 2), holder, told };
}

function items(life: number, yours: number, item: string) {
  return { kind: "items", region: "b", from: "a", life, yours, floor: 0, first: 1, items: [item] } as never;
}

test("G6: what was meant for an earlier life of the receiver, which may have taken it, is not taken", () => {
  const { links } = linksOf();
  expect([links.receive(items(5, 1, "old")), links.receive(items(5, 2, "new"))]).toEqual([[], ["new"]]);
});

test("G6: a late packet from an earlier life of the sender is not taken, and lets nothing be taken twice", () => {
  const { links } = linksOf();
  const packets = [items(4, 2, "old"), items(5, 2, "new")];
  expect([...packets, ...packets].flatMap((packet) => links.receive(packet))).toEqual(["old", "new"]);
});

test.each([
  [4, 2, 1],
  [5, 1, 1],
  [5, 2, 0],
])("G6: an answer from life %i to life %i leaves %i to be sent again", (life, yours, queued) => {
  const { links } = linksOf();
  links.send("a", "message" as never);
  links.flush(0);
  links.taken({ kind: "taken", region: "b", by: "a", life, yours, count: 1 });
  expect(links.queued).toBe(queued);
});

test("G6: old news of the receiver's holder makes the sender give nothing up", () => {
  const { links, holder, told } = linksOf();
  links.send("a", "message" as never);
  links.flush(0);
  holder.life = 4;
  links.flush(1000);
  holder.life = 5;
  links.flush(2000);
  expect(told.map(({ yours, items }) => [yours, ...items])).toEqual([
    [5, "message"],
    [5, "message"],
  ]);
});
