import { connectReal } from "../../contenders/marchland/client.js";
import { skim } from "../../contenders/marchland/skimmer.js";
import { decodeOneIn, everyTickOneIn } from "../../walk/plaza.js";

export async function join({ url, index, name }) {
  if (index % decodeOneIn !== 0) {
    const skimmer = await skim({ url, name, extrapolates: index % everyTickOneIn !== 1 });
    let frames = 0;
    skimmer.onFrame(() => frames++);
    return { ...skimmer, strike: () => skimmer.act("strike"), frames: () => frames };
  }
  const client = await connectReal(url, name);
  return {
    extrapolates: true,
    move: (direction) => client.me.move(direction),
    strike: () => client.me.actions.strike(),
    draw: () => client.update(),
    frames: () => client.stats.framesReceived,
    view() {
      const entities = {};
      for (const { id, latest, state } of client.entities.values()) entities[id] = { ...latest, state };
      return { id: client.me.id, gold: client.me.state.gold, entities };
    },
  };
}
