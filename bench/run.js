import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { hardware } from "./harness/machine.js";
import { asJson, asText } from "./harness/report.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scenarios = readdirSync(here("scenarios")).map((file) => basename(file, ".js"));
const counts = ["clients", "warmup", "seconds", "runs"];

const usage = `Usage: npm run --silent bench -- SCENARIO [options]

Scenarios: ${scenarios.toSorted().join(", ")}

  --json        print one JSON document, with every run's figures
  --clients N   how many players; in scale the larger number, in capacity the first, and in services how many services
  --warmup N    seconds of play before the measured window
  --seconds N   length of the measured window
  --runs N      runs of each contender
  --every-tick  none of Marchland's walkers extrapolates, so each gets a frame on every tick
  --only NAME   run just this contender; may be repeated
  --profile     write a .cpuprofile of each server process's window into the current folder`;

function refuse(message) {
  console.error(`${message}\n\n${usage}`);
  process.exit(2);
}

function readArguments() {
  const options = {
    json: { type: "boolean" },
    profile: { type: "boolean" },
    "every-tick": { type: "boolean", default: false },
    help: { type: "boolean" },
    only: { type: "string", multiple: true, default: [] },
    ...Object.fromEntries(counts.map((name) => [name, { type: "string" }])),
  };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    refuse(error.message);
  }
}

function installPeers() {
  const installed = statSync(here("node_modules/.package-lock.json"), { throwIfNoEntry: false });
  if (installed?.mtimeMs >= statSync(here("package-lock.json")).mtimeMs) return;
  console.error("installing the benchmarks' peers");
  execFileSync("npm", ["ci", "--prefix", here("."), "--ignore-scripts", "--loglevel", "error"], {
    stdio: ["ignore", process.stderr, process.stderr],
    timeout: 90_000,
  });
}

const { values, positionals } = readArguments();
if (values.help) {
  console.log(usage);
  process.exit(0);
}
const name = positionals.join(" ");
if (!scenarios.includes(name)) refuse(name ? `There is no scenario "${name}".` : "Name a scenario.");
for (const count of counts.filter((key) => key in values)) {
  if (!/^[1-9]\d*$/.test(values[count])) refuse(`--${count} takes a whole number above 0, not "${values[count]}".`);
  values[count] = Number(values[count]);
}

try {
  installPeers();
  const scenario = await import(`./scenarios/${name}.js`);
  const known = scenario.contenders.map((contender) => contender.name);
  const unknown = values.only.find((only) => !known.includes(only));
  if (unknown !== undefined) refuse(`${name} has no contender "${unknown}". It has ${known.join(", ")}.`);
  const results = await scenario.run({ ...scenario.defaults, ...values, scenario: name });
  const report = { scenario: name, hardware: hardware(), ...results };
  console.log(values.json ? asJson(report) : asText(report));
} catch (error) {
  console.error(`${name}: ${error.message}`);
  // A failed run may still be asleep in its window.
  process.exit(1);
}
