import { joinRoom } from "../../contenders/colyseus/client.js";
import { decodeOneIn } from "../../walk/plaza.js";
import { inputSender } from "../../walk/raw-input.js";
import { MESSAGE } from "./messages.js";

const nothing = new Uint8Array(0);

export async function join({ url, index, name }) {
  const room = await joinRoom(url, "hunt", name);
  let [frames, gold] = [0, 0];
  room.onStateChange(() => frames++);
  room.onMessage(MESSAGE.gold, (total) => {
    gold = total;
  });
  const view = () => {
    const { heroes, wolves, loot } = room.state.toJSON();
    const all = Object.entries({ ...heroes, ...wolves, ...loot });
    const entities = all.map(([id, { x, y, heading, ...state }]) => [id, { x, y, heading, state }]);
    return { id: name, gold, entities: Object.fromEntries(entities) };
  };
  const decodes = index % decodeOneIn === 0;
  if (!decodes) room.serializer.patch = () => {};
  return {
    move: inputSender(index, (bytes) => room.sendBytes(MESSAGE.move, bytes)),
    strike: () => room.sendBytes(MESSAGE.strike, nothing),
    frames: () => frames,
    view: decodes ? view : undefined,
  };
}
