// A walker who has joined voice. For each new peer it exchanges as many signals, of the same sizes, as two browsers do.

import { join as joinPlain } from "../contenders/marchland/client.js";
import { skim } from "../contenders/marchland/skimmer.js";
import { decodeOneIn, everyTickOneIn } from "../walk/plaza.js";

/** The lengths of a greeting, an offer, an answer, each end's candidates, and the last acknowledgement. */
const SIGNAL_LENGTHS = [30, 7000, 6500, 600, 600, 30];

export async function join(options) {
  const { url, index, name, everyTick } = options;
  if (index % decodeOneIn === 0) {
    const client = await joinPlain(options);
    return { ...client, calls: () => null };
  }
  const calls = { begun: 0, completed: 0, peers: new Set() };
  const signal = (to, step) => client.ask({ signal: [to, String(step).padEnd(SIGNAL_LENGTHS[step])] });
  const onControl = ({ voice, signal: [from, text] = [] }) => {
    const step = Number.parseInt(text, 10) + 1;
    if (step < SIGNAL_LENGTHS.length) signal(from, step);
    else if (text) calls.completed++;
    if (!voice) return;
    for (const { id } of voice.peers.filter(({ id }) => !calls.peers.has(id) && client.id < id)) {
      calls.begun++;
      signal(id, 0);
    }
    calls.peers = new Set(voice.peers.map(({ id }) => id));
  };
  const client = await skim({ url, name, extrapolates: !everyTick && index % everyTickOneIn !== 1, onControl });
  client.ask({ voice: [] });
  return { ...client, calls: () => ({ ...calls, id: client.id, peers: [...calls.peers], at: client.position() }) };
}
