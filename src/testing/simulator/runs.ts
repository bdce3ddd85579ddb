import { createHash } from "node:crypto";
import { InputError } from "../../base/errors.ts";
import { between, pick, seededRandom } from "../../base/random.ts";
import type { Rules } from "../../game/rules.ts";
import { loadRules } from "../../server/load/load.ts";
import { BanAudit } from "../audits/bans.ts";
import { ConvergenceAudit, type Finding } from "../audits/convergence.ts";
import { EntityAudit } from "../audits/entities.ts";
import { watchErrors } from "../audits/errors.ts";
import { watchIndexes } from "../audits/indexes.ts";
import { watchInvariants } from "../audits/invariants.ts";
import { watchOwnershipVersions } from "../audits/ownership-versions.ts";
import { watchProgress } from "../audits/progress.ts";
import { startSampling } from "../audits/samples.ts";
import { StoreAudit } from "../audits/store.ts";
import { crashAlone } from "../audits/takeover.ts";
import { VoiceAudit } from "../audits/voice.ts";
import { WatchAudit } from "../audits/watches.ts";
import { FieldAudit } from "../market/audit-fields.ts";
import { HuntAudit } from "../market/audit-hunt.ts";
import { MarketAudit } from "../market/audit-market.ts";
import { watchMine } from "../market/audit-mine.ts";
import { watchSky } from "../market/audit-sky.ts";
import { ZoneAudit } from "../market/audit-zones.ts";
import { GiftShop } from "../market/gifts.ts";
import type { HuntLog } from "../market/hunt.ts";
import { watchPen } from "../market/rams.ts";
import { watchReleases } from "../market/releases.ts";
import { checkAnswer } from "../market/tickets.ts";
import { type GameVariant, market, OPTIONAL_SPACES, type Pats } from "../market/world.ts";
import { SimulatedBot } from "./bot.ts";
import { Cluster } from "./cluster.ts";
import { drawDeploys } from "./deploys.ts";
import { Faults } from "./faults.ts";
import { freezable } from "./freeze.ts";
import type { Violation } from "./journal.ts";
import { disturbLastCommands } from "./last-commands.ts";

export interface RunOptions {
  /** Without rules, the built-in game runs. */
  readonly rules?: Rules;
  /** The seed of the first run. Each further run takes the next number. */
  readonly seed: number;
  readonly runs: number;
  /** The variant of the built-in game, in place of the variant that each seed chooses. */
  readonly variant?: GameVariant;
}

export interface RunReport {
  readonly violations: Violation[];
  readonly handoffs: number;
  readonly crashes: number;
  /** A digest of every step, commit and frame. */
  readonly hash: string;
}

const BOTS = 6;
/**
 * Each rate aligns differently with commits and heartbeats. The slower rates make a run cheaper, with the same number
 * of faults, so they come up more often.
 */
const TICK_RATES = [10, 5, 7, 20, 5, 60, 7, 5, 10, 30, 5, 7, 5, 10];
/**
 * The chance that each optional space is open. With fewer spaces the bots meet more often and a run is cheaper, and
 * every combination still turns up in some run.
 */
const OPTIONAL_SPACE_CHANCE = 0.3;
const WARM_UP_MS = 4000;
const FAULTS_MS = 20_000;
/** Longer than any wait in the core, so that whatever is still wrong will stay wrong. */
const CONVERGE_MS = 40_000;
/** Longer than a pause or a late packet, which may still be to come when the faults stop. */
const AFTERMATH_MS = 6000;
const LEAST_HANDOFFS = 20;

/** Runs a cluster under faults once for each seed, and checks the guarantees. */
export async function runSimulations({ rules, seed, runs, variant }: RunOptions): Promise<RunReport> {
  const total = { violations: [] as Violation[], handoffs: 0, crashes: 0 };
  const digest = createHash("sha256");
  for (let run = 0; run < runs; run++) {
    const { journal, counters, crashes } = await runOnce(rules, seed + run, variant ?? variantOf(seed + run));
    total.violations.push(...journal.violations);
    total.handoffs += counters.handoffs;
    total.crashes += crashes;
    digest.update(journal.hash);
  }
  return { ...total, hash: digest.digest("hex").slice(0, 16) };
}

export function variantOf(seed: number): GameVariant {
  const random = seededRandom(`edition ${seed}`);
  // Two seeds in a row, for one run with redirects and one without.
  const tickRate = TICK_RATES[Math.floor(seed / 2) % TICK_RATES.length]!;
  return { tickRate, annexes: OPTIONAL_SPACES.filter(() => random() < OPTIONAL_SPACE_CHANCE) };
}

async function runOnce(given: Rules | undefined, seed: number, variant: GameVariant): Promise<Cluster> {
  let [frozen, clocksAgree] = [false, true];
  const pats: Pats = [];
  const hunt: HuntLog = { shots: new Map(), starts: new Map(), hits: [], paths: [] };
  const shape = seededRandom(`shape ${seed}`);
  const played = given ?? loadRules(market(pats, hunt, variant, () => clocksAgree)).rules;
  const rules = freezable(played, () => frozen, given === undefined);
  const cluster = new Cluster(rules, {
    seed,
    workers: Math.floor(between(shape, 2, 5)),
    gateways: 2,
    redirects: seed % 2 === 0,
    delayMs: pick(shape, [0, 1, 1, 5, 20])!,
  });
  const { timeline, journal, random } = cluster;
  const bots: SimulatedBot[] = [];
  const sampler = startSampling(cluster);
  new StoreAudit(cluster);
  watchProgress(cluster);
  watchIndexes(cluster);
  watchOwnershipVersions(cluster);
  watchErrors(cluster);
  // A user's frozen world takes durable messages without running their handlers, so whatever they carry vanishes.
  watchInvariants(cluster, () => !(given && frozen));
  const entities = new EntityAudit(cluster, sampler);
  const convergence = new ConvergenceAudit(cluster, bots);
  const watches = new WatchAudit(cluster, bots);
  const voice = new VoiceAudit(cluster, () => bots.flatMap((bot) => (bot.client && bot.voice) ?? []));
  const gold = given ? null : new MarketAudit(cluster, sampler, pats, () => frozen);
  const zones = given ? null : new ZoneAudit(cluster, sampler, bots);
  const fields = given ? null : new FieldAudit(cluster, sampler, bots);
  const hounds = given ? null : new HuntAudit(cluster, sampler, hunt);
  const isOpen = (annex: GameVariant["annexes"][number]): boolean => !given && variant.annexes.includes(annex);
  if (!given) watchPen(cluster);
  if (isOpen("sky")) watchSky(cluster);
  if (isOpen("mine")) watchMine(cluster, sampler);
  function* findings(): Generator<Finding> {
    for (const audit of [convergence, watches, voice, zones, fields, hounds]) yield* audit?.findings() ?? [];
  }

  await timeline.run(1000);
  for (let i = 1; i <= BOTS; i++)
    bots.push(new SimulatedBot(cluster, i, i % 2 === 0 ? "udp" : "tcp", !given && i <= 3));
  for (const bot of bots) bot.onFrame = (bytes, viewer) => gold?.checkFrame(bytes, viewer);
  if (!given) for (const { requests } of bots) requests.onAnswer = (id, answer) => checkAnswer(cluster, id, answer);
  await timeline.run(WARM_UP_MS);
  if (bots.every(({ refusal }) => refusal)) {
    throw new InputError(`no bot can log in with the tokens "bot-1" to "bot-${BOTS}": ${bots[0]?.refusal}`);
  }
  gold?.checkMessages(true);
  await crashAlone(cluster, bots);
  cluster.addWorker();

  const shop = given ? null : new GiftShop(cluster, FAULTS_MS);
  const bans = given ? null : new BanAudit(cluster);
  const faults = new Faults(cluster);
  faults.degradeBus();
  faults.start([
    () => pick(random, bots)?.breakConnection(),
    () => pick(random, bots)?.logInTwice(),
    () => {
      clocksAgree = false;
      faults.setClock();
    },
    () => faults.overload(),
    ...(bans ? [() => void bans.banSomebody()] : []),
    ...(isOpen("fields") ? [() => fields!.toggleFair()] : []),
  ]);
  if (!given && seed % 3 === 0) {
    watchReleases(cluster, sampler);
    const releaseOf = (number: number): Rules =>
      freezable(loadRules(market(pats, hunt, variant, () => clocksAgree, number)).rules, () => frozen, true);
    drawDeploys(cluster, FAULTS_MS, releaseOf);
  }
  await timeline.run(FAULTS_MS);
  faults.heal();
  for (const bot of bots) bot.rest();
  frozen = true;
  await timeline.run(AFTERMATH_MS);
  await disturbLastCommands(cluster, bots);

  for (let ms = 0; ms < CONVERGE_MS && !findings().next().done; ms += 500) await timeline.run(500);
  for (const [guarantee, message, ...subjects] of [...findings(), ...(shop?.findings() ?? [])])
    journal.violate(guarantee, message, ...subjects);
  await entities.checkNoneLost();
  gold?.checkMessages(false);
  if (gold && cluster.counters.handoffs < LEAST_HANDOFFS) {
    journal.violate("coverage", `only ${cluster.counters.handoffs} handoffs happened, which proves too little`);
  }
  return cluster;
}
