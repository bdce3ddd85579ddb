import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { isWorldUrl } from "../base/urls.ts";
import type { Game } from "../game/game.ts";
import type { World } from "../game/setup.ts";
import { checkOptions, optionalNumber, optionalText } from "../server/check-options.ts";
import { loadRules } from "../server/load/load.ts";
import { Simulation } from "./simulation.ts";
import { Cluster } from "./simulator/cluster.ts";

export type { ServerEntity, Simulation } from "./simulation.ts";

export interface SimulateOptions {
  /** The same seed gives the same history: 1 unless given. */
  readonly seed?: number;
  /** 1 unless given. */
  readonly workers?: number;
  /** 1 unless given. Clients take turns at which they try first. */
  readonly gateways?: number;
  /** How long a packet takes, on the bus and between a client and its gateway: 1 unless given. */
  readonly delayMs?: number;
  /** Between a client and its gateway, in place of twice that. Each way may be longer or shorter by up to the jitter. */
  readonly roundTripMs?: number;
  readonly jitterMs?: number;
  /** Draws faults of every kind from the seed, until `heal`. */
  readonly faults?: boolean;
  /** When virtual time begins: at midnight UTC on 1 January 2030 unless given. */
  readonly startTime?: Date;
  /** The folder that relative map paths start from: the working directory unless given. */
  readonly base?: string;
  /** The URL by which the doors and portals of other worlds know this one. */
  readonly url?: string;
  /** Another simulation, whose time this one shares, and whose worlds it can reach. */
  readonly beside?: Pick<Simulation, "time">;
}

const simulateOptions = z.strictObject({
  seed: z.number().optional().describe("seed must be a number"),
  workers: optionalNumber(1, 64, "workers"),
  gateways: optionalNumber(1, 64, "gateways"),
  delayMs: optionalNumber(0, 10_000, "delayMs"),
  roundTripMs: optionalNumber(0, 20_000, "roundTripMs"),
  jitterMs: optionalNumber(0, 10_000, "jitterMs"),
  faults: z.boolean().optional().describe("faults must be true or false"),
  startTime: z
    .date()
    .min(new Date("2000-01-01"))
    .max(new Date("2100-01-01"))
    .optional()
    .describe("startTime must be a Date from 2000 to 2099"),
  base: optionalText("base must be the path of a folder"),
  url: optionalText("url must be an http(s):// or ws(s):// URL", (url) => isWorldUrl(url) && URL.canParse(url)),
  beside: z.instanceof(Simulation).optional().describe("beside must be another simulation"),
});

/** Runs a world in virtual time, with the real gateways, workers and client, and no sockets. */
export function simulate<G extends Game>(world: World<G>, options: SimulateOptions = {}): Simulation<G> {
  checkOptions(simulateOptions, options, "the options of simulate");
  const { seed = 1, workers = 1, gateways = 1, delayMs = 1, faults = false, base, url, beside } = options;
  if (beside && options.startTime)
    throw new InputError("a simulation beside another shares its time, so it takes no startTime");
  const { rules, warnings } = loadRules(world, { base });
  const { roundTripMs, jitterMs } = options;
  const internet = (beside as Simulation | undefined)?.cluster.internet;
  const cluster = new Cluster(rules, {
    seed,
    url,
    roundTripMs,
    jitterMs,
    internet,
    startMs: options.startTime?.getTime(),
    workers,
    gateways,
    delayMs,
  });
  for (const message of warnings) cluster.logs.push({ level: "warn", message, details: {} });
  return new Simulation(cluster, faults);
}
