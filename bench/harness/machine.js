// What Linux says about the machine and its processes.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import os from "node:os";

const clockTicksPerSecond = Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));

function field(file, name) {
  return readFileSync(file, "utf8").match(new RegExp(`^${name}:\\s*(\\S+)`, "m"))[1];
}

/** The first and last that this process may use: on a larger machine those are not two threads of one core. */
export function cores() {
  const allowed = field("/proc/self/status", "Cpus_allowed_list").split(/[,-]/).map(Number);
  if (allowed.length < 2) throw new Error("two cores are needed, one for the server and one for its clients");
  return { server: allowed[0], clients: allowed.at(-1) };
}

export function hardware() {
  return {
    cpu: os.cpus()[0].model,
    cores: os.availableParallelism(),
    memoryGiB: os.totalmem() / 2 ** 30,
    system: `${os.type()} ${os.release()} ${os.arch()}`,
    node: process.version,
  };
}

function stat(pid) {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The command's name may hold spaces and brackets, so fields are counted from its end.
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
    const [userSeconds, systemSeconds] = [fields[11], fields[12]].map((ticks) => ticks / clockTicksPerSecond);
    return [{ pid, parent: Number(fields[1]), userSeconds, systemSeconds }];
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return [];
    throw error;
  }
}

/** A process and all its descendants, each with the CPU time that all its threads have used so far. */
export function processTree(root) {
  const all = readdirSync("/proc").map(Number).filter(Number.isInteger).flatMap(stat);
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

export const residentMiB = (pid) => field(`/proc/${pid}/status`, "VmRSS") / 1024;

/** Without the cached pages of the files that it has mapped. */
export const anonymousMiB = (pid) => field(`/proc/${pid}/status`, "RssAnon") / 1024;

export const peakResidentMiB = (pid) => field(`/proc/${pid}/status`, "VmHWM") / 1024;

/** A client makes one such call for each message that it sends. */
export const writeCalls = (pid) => Number(field(`/proc/${pid}/io`, "syscw"));

export function openSockets(pid) {
  const isSocket = (fd) => statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false })?.isSocket();
  return readdirSync(`/proc/${pid}/fd`).filter(isSocket).length;
}
