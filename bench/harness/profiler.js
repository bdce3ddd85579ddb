// Preloaded into a server's processes. One SIGUSR2 starts a CPU profile and the next writes it, so that it
// covers the measured window and not start-up.

import { writeFileSync } from "node:fs";
import { Session } from "node:inspector/promises";

const inspector = new Session();
inspector.connect();
let running = false;

process.on("SIGUSR2", async () => {
  running = !running;
  if (running) {
    await inspector.post("Profiler.enable");
    await inspector.post("Profiler.start");
    return;
  }
  const { profile } = await inspector.post("Profiler.stop");
  const file = `${process.env.BENCH_PROFILE}-${process.pid}.cpuprofile`;
  writeFileSync(file, JSON.stringify(profile));
  console.error(`wrote ${file}`);
});
