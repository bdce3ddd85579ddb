// The clients of the crowd. Most are skimmers, and the others decode everything and remember what the checks need.

import { connectReal } from "../contenders/marchland/client.js";
import { skim } from "../contenders/marchland/skimmer.js";
import { decodeOneIn, everyTickOneIn } from "../walk/plaza.js";

export async function join({ url, index, name, everyTick }) {
  if (index % decodeOneIn !== 0) return skim({ url, name, extrapolates: !everyTick && index % everyTickOneIn !== 1 });
  const client = await connectReal(url, name);
  if (everyTick) client.onFrame(() => {});

  const heard = { chats: 0, stealthyFriends: 0, leaks: [], reports: {} };
  const look = ({ state }) => {
    if (!state.stealthy) return;
    if (state.party === client.me.state.party) heard.stealthyFriends++;
    else heard.leaks.push(state.name);
  };
  client.each("hero", look);
  client.onChange("hero", look);
  client.onEvent("said", () => heard.chats++);
  client.onEvent("reported", (report) => {
    heard.reports[report.name] = report;
  });
  const ofType = (type) => [...client.entities.values()].filter((entity) => entity.type === type);
  return {
    extrapolates: !everyTick,
    move(direction) {
      client.me.move(direction);
      client.update();
    },
    act: (action, payload) => client.me.actions[action](payload),
    frames: () => client.stats.framesReceived,
    position: () => client.me.latest,
    view: () => Object.fromEntries(ofType("hero").map(({ state, latest }) => [state.name, { ...latest, ...state }])),
    record: () => ({ ...heard, boss: ofType("boss")[0]?.state }),
  };
}
