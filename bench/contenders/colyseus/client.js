import { Client } from "@colyseus/sdk";
import { decodeOneIn } from "../../walk/plaza.js";
import { inputSender } from "../../walk/raw-input.js";

/** The first player makes the room and the rest wait for it, so that there is exactly one. */
let roomId;

export async function joinRoom(url, kind, name) {
  const client = new Client(url);
  const joining = roomId ? roomId.then((id) => client.joinById(id, { name })) : client.create(kind, { name });
  roomId ??= joining.then((room) => room.roomId);
  const room = await joining;
  room.reconnection.enabled = false;
  room.onLeave((code) => {
    throw new Error(`${name} was disconnected with code ${code}`);
  });
  return room;
}

export async function join({ url, index, name }) {
  const room = await joinRoom(url, "plaza", name);
  const decodes = index % decodeOneIn === 0;
  if (!decodes) room.serializer.patch = () => {};
  return {
    move: inputSender(index, (bytes) => room.sendBytes(0, bytes)),
    onFrame: (listener) => room.onStateChange(listener),
    view: decodes && (() => room.state.walkers.toJSON()),
  };
}
