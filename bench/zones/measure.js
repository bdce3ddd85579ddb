// One contender at one speed, in a process of its own.

import { polygonContains } from "../../dist/geometry/shapes.js";
import { answer } from "../harness/questions.js";
import { flatbush, marchland } from "./contenders.js";
import { makePolygons, tickRate, Walkers } from "./field.js";

const checkedWalkers = 500;

function cpuMicros(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

function measure({ name, entities, speed, warmup, seconds }) {
  const polygons = makePolygons();
  const walkers = new Walkers(entities, speed);
  let contender;
  let events = 0;
  // Moving the walkers is not timed.
  const run = (ticks) => {
    let micros = 0;
    for (let tick = 0; tick < ticks; tick++) {
      walkers.step();
      micros += cpuMicros(() => {
        events += contender.tick();
      });
    }
    return micros;
  };
  const startMicros =
    cpuMicros(() => {
      contender = { flatbush, marchland }[name](polygons, walkers);
    }) + run(1);
  run(warmup * tickRate);
  events = 0;
  const micros = run(seconds * tickRate);

  for (let i = 0; i < Math.min(entities, checkedWalkers); i++) {
    const truth = polygons.flatMap((points, number) =>
      polygonContains(points, walkers.x[i], walkers.y[i]) ? number : [],
    );
    if (String(truth) !== String(contender.inside[i].toSorted((a, b) => a - b))) {
      throw new Error(`walker ${i} is in the zones [${truth}], not [${contender.inside[i]}]`);
    }
  }
  return {
    nanosPerEntityTick: (micros * 1000) / (entities * seconds * tickRate),
    eventsPerSecond: events / seconds,
    startMs: startMicros / 1000,
    residentMiB: process.memoryUsage.rss() / 2 ** 20,
  };
}

answer({ measure });
