// One run of walkers against one server: connect, warm up, measure a window, stand still, check the views.

import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { compare } from "../harness/compare.js";
import { cores, processTree, residentMiB, writeCalls } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";
import { sum } from "../harness/statistics.js";
import { side, speed, tickRate, viewRadius } from "./plaza.js";
import { checkViews } from "./views.js";

const walkers = fileURLToPath(import.meta.resolve("./load.js"));
const settleSeconds = 2;
/** For starting, joining and checking. With the default window, nine runs cannot outlast ten minutes. */
const slackSeconds = 25;
export const busiestCore = 0.9;
const lowestTickRate = 0.95 * tickRate;
/** Inputs land a tick or two early or late. More drift than that explains means lost ticks or lost inputs. */
const mostDriftMetres = 2;

export const defaults = { clients: 500, warmup: 20, seconds: 12, runs: 3 };

/**
 * Runs the walk against each contender. `analog` changes every input every tick, and `unit` is the spacing of the
 * borders at which clients watch for delays. `layout` changes the plaza, and a contender's `sight` what its views must hold.
 */
export async function compareWalks(contenders, options) {
  const { clients, warmup, seconds, runs, profile, "every-tick": everyTick } = options;
  const results = await compare(contenders, options, (contender) =>
    inSandbox(warmup + seconds + slackSeconds, (sandbox) => measure(sandbox, contender, options)),
  );
  const warnings = doubtsOf(results);
  if (profile) warnings.push("CPU time includes the profiler's");
  return {
    settings: {
      clients,
      warmup,
      seconds,
      runs,
      everyTick,
      tickRate,
      speed,
      viewRadius,
      side,
      ground: "hills",
      ...options.layout,
    },
    contenders: results,
    warnings,
  };
}

export function doubtsOf(results) {
  return Object.entries(results).flatMap(([name, { runs, failures }]) => [
    ...runs.flatMap((run, index) => doubts(run).map((doubt) => `${name}, run ${index + 1}: ${doubt}`)),
    ...failures,
  ]);
}

function doubts(run) {
  return [
    run.serverCoreShare > busiestCore && "the server nearly filled its core, which may understate its cost",
    run.loadCoreShare > busiestCore && "the load generator nearly filled its core",
    run.loadTicksPerSecond < lowestTickRate && "the load generator fell behind with its inputs",
    run.ticksPerSecond < lowestTickRate && `only ${run.ticksPerSecond.toFixed(1)} ticks a second`,
    run.framesPerDrawingClientSecond > 1.15 * (run.framesPerSkimmingClientSecond ?? Infinity) &&
      "the real clients needed more frames than those that stand in for them",
    run.drawnTurnsChecked === 0 && "no turn was drawn, so the check of moving poses shows little",
    run.driftMetres > mostDriftMetres && `walkers ended a median ${run.driftMetres.toFixed(1)} m off their routes`,
    run.viewsChecked === 0 && `its views were still wrong ${settleSeconds} s after everybody had stopped`,
  ].filter(Boolean);
}

/** Starts a contender's server, and a load generator that has no clients yet. */
export async function startPair(
  { folder, start },
  contender,
  { scenario, profile, layout = {} },
  loadModule = walkers,
) {
  const core = cores();
  const env = { BENCH_LAYOUT: JSON.stringify(layout) };
  const profiling = profile && {
    NODE_OPTIONS: `--import=${import.meta.resolve("../harness/profiler.js")}`,
    BENCH_PROFILE: resolve(`${scenario}-${contender.name}`),
  };
  const server = start({
    label: "the server",
    core: core.server,
    args: contender.args(folder),
    env: { ...env, ...profiling },
  });
  const url = await printedUrl(server);
  const load = start({
    label: "the load generator",
    core: core.clients,
    args: [loadModule],
    env,
  });
  return { server, url, load };
}

export function toggleProfiler(server) {
  for (const { pid } of processTree(server.pid)) process.kill(pid, "SIGUSR2");
}

async function measure(sandbox, contender, options) {
  const { clients, warmup, seconds, analog, unit, profile, "every-tick": allTicks } = options;
  const { server, url, load } = await startPair(sandbox, contender, options);

  // The first HTTP answer makes V8 discard its optimised code, once, which belongs to start-up and not to the window.
  await contender.handoffs?.(url);
  await ask(load, "start", { clientModule: contender.clientModule, url, clients, analog, unit, allTicks });
  await sleep(warmup * 1000);
  if (profile) toggleProfiler(server);

  // Asking a server costs it time, so its own counters are read just outside the window.
  const handoffsBefore = await contender.handoffs?.(url);
  await ask(load, "watch");
  const before = await sample(server, load);
  await sleep(seconds * 1000);
  const after = await sample(server, load);
  const figures = between(before, after, clients);
  if (contender.handoffs) {
    figures.handoffsPerSecond = ((await contender.handoffs(url)) - handoffsBefore) / figures.windowSeconds;
  }
  if (unit) Object.assign(figures, await ask(load, "crossings"));
  if (profile) toggleProfiler(server);

  // Judging what was drawn takes a while, and would make the walkers stop late.
  return { ...figures, ...(await standAndCheck(server, load, contender)), ...(await ask(load, "drawn")) };
}

export async function standAndCheck(server, load, contender) {
  await ask(load, "stand");
  await sleep(settleSeconds * 1000);
  if (!contender.truth) return contender.check?.(load) ?? {};
  const poses = await ask(load, "poses");
  const truth = await contender.truth(server, poses);
  try {
    return checkViews({ ...poses, truth }, contender.sight);
  } catch (error) {
    if (!contender.mayFail) throw error;
    console.error(error.message);
    return { viewsChecked: 0 };
  }
}

export async function sample(server, load) {
  const counters = await ask(load, "counters");
  return {
    ...counters,
    seconds: performance.now() / 1000,
    server: processTree(server.pid),
    load: processTree(load.pid),
    inputs: writeCalls(load.pid),
  };
}

export function between(before, after, clients) {
  const pids = ({ server }) => server.map(({ pid }) => pid);
  if (String(pids(before)) !== String(pids(after))) throw new Error("a server process started or ended in the window");
  if (before.socketsOpened !== after.socketsOpened) throw new Error("a client reconnected in the window");

  const windowSeconds = after.seconds - before.seconds;
  const used = (who, kind) => sum(after[who].map((one, index) => one[kind] - before[who][index][kind]));
  const cpuSeconds = (who) => used(who, "userSeconds") + used(who, "systemSeconds");
  const perClientTick = (cpu) => (cpu * 1e6) / (clients * windowSeconds * tickRate);
  const perClientSecond = (counter) => (after[counter] - before[counter]) / (clients * windowSeconds);
  const ticksHeld = after.ticksHeard - before.ticksHeard;
  return {
    cpuMicrosPerClientTick: perClientTick(cpuSeconds("server")),
    userMicrosPerClientTick: perClientTick(used("server", "userSeconds")),
    systemMicrosPerClientTick: perClientTick(used("server", "systemSeconds")),
    bytesDownPerClientSecond: perClientSecond("bytesDown"),
    bytesUpPerClientSecond: perClientSecond("bytesUp"),
    framesPerClientSecond: perClientSecond("frames"),
    framesPerDrawingClientSecond: (after.framesDrawn - before.framesDrawn) / windowSeconds || null,
    framesPerSkimmingClientSecond: (after.framesSkimmed - before.framesSkimmed) / windowSeconds || null,
    ticksPerSecond: ticksHeld / windowSeconds,
    cpuMicrosPerClientTickHeld: (cpuSeconds("server") * 1e6) / (clients * ticksHeld),
    cpuMicrosPerFrame: (cpuSeconds("server") * 1e6) / (after.frames - before.frames),
    bytesPerClientTickHeld: (after.bytesDown - before.bytesDown) / (clients * ticksHeld),
    inputsPerClientSecond: perClientSecond("inputs"),
    serverProcesses: after.server.length,
    serverResidentMiB: sum(pids(after).map(residentMiB)),
    serverCpuSeconds: cpuSeconds("server"),
    windowSeconds,
    serverCoreShare: cpuSeconds("server") / windowSeconds,
    loadTicksPerSecond: (after.ticks - before.ticks) / windowSeconds,
    loadCoreShare: cpuSeconds("load") / windowSeconds,
  };
}
