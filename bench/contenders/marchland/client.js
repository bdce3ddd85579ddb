import { connect } from "../../../dist/client/index.js";
import { decodeOneIn } from "../../walk/plaza.js";
import { skim } from "./skimmer.js";

export async function join({ url, index, name }) {
  if (index % decodeOneIn !== 0) return skim({ url, name });
  const client = await connect(url, { name });
  // The client would resume by itself, and it swallows what a listener throws.
  client.onStatus((status, reason) => {
    console.error(`${name} is ${status}: ${reason?.message}`);
    process.exit(1);
  });
  return {
    move: (direction) => client.me.move(direction),
    onFrame: (listener) => client.onFrame(listener),
    position: () => client.me.latest,
    view() {
      const view = {};
      for (const { state, latest } of client.entities.values()) {
        if (state.name in view) throw new Error(`${name} sees ${state.name} twice`);
        view[state.name] = { x: latest.x, y: latest.y, z: latest.z, heading: latest.heading };
      }
      return view;
    },
  };
}
