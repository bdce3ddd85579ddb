// How the runner talks to the processes that it starts: one question at a time, over Node's IPC channel.

import { once } from "node:events";

export async function ask(child, question, details) {
  child.send({ question, details });
  const [{ reply }] = await once(child, "message");
  return reply;
}

/** A handler that throws ends its process, which the runner reports. */
export function answer(handlers) {
  process.on("message", async ({ question, details }) => process.send({ reply: await handlers[question](details) }));
}
