import { expect, test } from "vitest";
import { Reader } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import { COMMAND } from "../protocol/wire/constants.ts";
import { t } from "../schema/t.ts";
import { Commands } from "./commands.ts";

const { codec } = t.record({ n: t.u8() });

function queue() {
  const commands = new Commands();
  /** The next frame as text, with each command's number. */
  const sent = (tick: number, nowMs = 0): string[] => {
    const bytes = commands.nextFrame(tick, nowMs);
    if (!bytes) return [];
    const [from, texts] = [new Reader(bytes), []];
    const [first] = [from.uint(), from.uint()];
    while (!from.done) {
      texts.push(`${first + texts.length} ${from.uint() === COMMAND.move ? "move" : "act"} ${codec.read(from).n}`);
    }
    return texts;
  };
  const move = (n: number) => commands.move(codec, { n });
  return { commands, sent, move, act: (n: number) => commands.act(0, codec, { n }) };
}

test("an intent goes once a tick at most, and only the latest, unless an action comes after it", () => {
  const { sent, move, act } = queue();
  move(1);
  expect(sent(1)).toEqual(["1 move 1"]);
  move(2);
  move(3);
  expect([sent(1), sent(2)]).toEqual([[], ["2 move 3"]]);
  move(4);
  act(5);
  move(6);
  expect(sent(2)).toEqual(["3 move 4", "4 act 5", "5 move 6"]);
});

test("an intent that does not change is repeated once a second, when nothing else goes", () => {
  const { sent, move, act } = queue();
  move(1);
  sent(1);
  move(1);
  expect([sent(2, 999), sent(3, 1000)]).toEqual([[], ["2 move 1"]]);
  act(2);
  expect(sent(4, 2000)).toEqual(["3 act 2"]);
});

test("G4: a resumed connection repeats what is unconfirmed under the same numbers, whatever the intent is by then", () => {
  const { commands, sent, move, act } = queue();
  act(1);
  act(2);
  move(3);
  sent(1);
  commands.confirm(1);
  commands.confirm(0);
  commands.restart(true);
  move(4);
  expect(sent(2)).toEqual(["2 act 2", "3 move 3", "4 move 4"]);
});

test("G4: a new session gets the intent at once as its first command, and no action of the old one", () => {
  const { commands, sent, move, act } = queue();
  move(1);
  act(2);
  sent(1);
  commands.confirm(1);
  commands.restart(false);
  expect([commands.intentAt(5), sent(2)]).toEqual([null, ["1 move 1"]]);
});

test("each intent holds from its tick, and one that has been applied from any", () => {
  const { commands, sent, move, act } = queue();
  for (const tick of [10, 20, 30]) {
    move(tick);
    act(0);
    sent(tick);
  }
  const sentInputs = () => [9, 10, 25, 30].map((tick) => commands.intentAt(tick)?.n);
  commands.settle();
  expect(sentInputs()).toEqual([undefined, 10, 20, 30]);
  commands.confirm(3);
  commands.settle();
  expect(sentInputs()).toEqual([20, 20, 20, 30]);
});

test("while the window is full, the latest intent goes ahead of the actions that have never been sent", () => {
  const { commands, sent, move, act } = queue();
  for (let count = 0; count < LIMITS.commandsInFlight; count++) act(0);
  sent(1);
  act(1);
  move(2);
  act(3);
  commands.restart(true);
  move(4);
  commands.confirm(LIMITS.commandsInFlight - 1);
  expect(sent(2)).toEqual(["256 act 0", "257 move 4", "258 act 1", "259 act 3"]);
});
