#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError, type Option } from "commander";
import { InputError } from "../base/errors.ts";
import { checkStoreOptions, LOG_LEVELS, ROLES } from "../server/options.ts";
import { withDataFolders } from "./data-folders.ts";
import { sourceLocationOf } from "./error-location.ts";
import {
  adminTarget,
  duration,
  flag,
  jsonValue,
  list,
  point,
  portVariable,
  settleVariables,
  wholeNumber,
  withBounds,
} from "./flags.ts";
import { TEMPLATES } from "./templates.ts";

const { version, description } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const WORLD = "a world module, or a map to walk about in";
const SOURCES = "--data <folder>, --store <url> or --backup <file>";

const json = (): Option => flag("--json", "print one JSON document");
const unit = (): Option => flag("--unit <metres>", "the side of every region").argParser(wholeNumber(8, 8192));
const host = (): Option => flag("--host <address>", "the address to listen on").default("127.0.0.1");
const port = (): Option =>
  flag("--port <number>", "the port, or 0 for any that is free")
    .env(portVariable())
    .argParser(wholeNumber(0, 65_535))
    .default(4000);
const adminToken = (): Option => flag("--admin-token <token>", "opens the inspector, the admin API and /metrics");
const givenAdminToken = (): Option =>
  flag("--admin-token <token>", "the token that the server was started with").makeOptionMandatory();
const logLevel = (): Option => flag("--log-level <level>", "the least that is logged").choices(LOG_LEVELS);
const data = (): Option => flag("--data <folder>", "the embedded store's folder");
const store = (): Option => flag("--store <url>", "a postgres:// URL, in place of a data folder");

function storeOf(command: Command): string {
  const flags = command.opts<{ data?: string; store?: string }>();
  checkStoreOptions(flags);
  return flags.store || flags.data || command.error(withDataFolders("error: give --data <folder> or --store <url>"));
}

// Each command loads its own code, so that none waits for the others'.
const program = new Command("marchland").description(description).version(version).exitOverride();
program.hook("preAction", (_program, command) => settleVariables(command));

program
  .command("serve")
  .description("run a world, with its viewer, /healthz, /readyz and /metrics")
  .argument("<world>", WORLD)
  .addOption(host())
  .addOption(port())
  .addOption(data())
  .addOption(store())
  .addOption(flag("--store-connections <count>", "the most that each process opens").argParser(wholeNumber(2, 256)))
  .addOption(flag("--bus <url>", "a nats:// URL, or several with commas, to work with other machines"))
  .addOption(flag("--role <role>", "what this process does in a cluster").choices(ROLES).default("all"))
  .addOption(flag("--public-url <url>", "where clients reach this very gateway, for redirects"))
  .addOption(flag("--max-clients <count>", "the most connections to each gateway").argParser(wholeNumber(1, 1e6)))
  .addOption(flag("--max-per-address <count>", "the most connections from one address").argParser(wholeNumber(1, 1e6)))
  .addOption(flag("--address-header <name>", "the header in which your proxy gives each client's address"))
  .addOption(flag("--udp-address <host[:port]>", "where clients send datagrams, if a forwarder is in between"))
  .addOption(flag("--stun <url>", "a stun: URL, to learn this server's public address from"))
  .addOption(flag("--no-udp", "offer no UDP"))
  .addOption(flag("--origins <list>", "the only sites whose pages may connect, with commas").argParser(list))
  .addOption(adminToken())
  .addOption(flag("--gateways <count>", "gateway processes to fork").argParser(wholeNumber(0, 256)).default(0))
  .addOption(flag("--workers <count>", "worker processes to fork").argParser(wholeNumber(0, 256)).default(0))
  .addOption(flag("--grace-seconds <number>", "how long a stop waits for the store").argParser(wholeNumber(1, 1e6)))
  .addOption(flag("--deploy-id <name>", "names this version, which takes over from the one that is running"))
  .addOption(flag("--no-restart", "run in this very process, and end if game code hangs"))
  .addOption(unit())
  .addOption(logLevel().default("info"))
  .action(async (file, flags) => (await import("./serve/index.ts")).serveCommand(file, flags));

program
  .command("reload")
  .description("have a running world load its module again, while its players stay logged in")
  .argument("<url>", "the world's http:// or https:// URL")
  .addOption(givenAdminToken())
  .addOption(json())
  .action(async (url, flags) => (await import("./reload.ts")).reloadCommand(url, flags));

program
  .command("dev")
  .description("run a world with its editor, and reload it when its files are saved")
  .argument("<world>", WORLD)
  .argument("[command...]", "after --, a program that serves the game's page meanwhile, such as vite")
  .addOption(host())
  .addOption(port())
  .addOption(data())
  .addOption(adminToken())
  .addOption(unit())
  .addOption(logLevel().default("warn"))
  .action(async (file, command, flags) => (await import("./dev/index.ts")).devCommand(file, command, flags));

program
  .command("init")
  .description("make a small project, with a world and a test")
  .argument("<folder>", "a new or empty folder")
  .addOption(flag("--template <name>", "phaser adds a 2D client").choices(Object.keys(TEMPLATES)).default("basic"))
  .action(async (folder, { template }) => (await import("./init.ts")).initCommand(folder, template));

program
  .command("inspect")
  .description("show what a world holds, and what is wrong with it")
  .argument("<world>", WORLD)
  .addOption(flag("--at <x,y>", "also show what applies at this point of its first space").argParser(point))
  .addOption(flag("--svg <file>", "also draw its map in this file"))
  .addOption(unit())
  .addOption(json())
  .action(async (file, flags) => (await import("./inspect.ts")).inspectCommand(file, flags));

program
  .command("convert")
  .description("write a map of any format as a world file")
  .argument("<world>", "the map to read")
  .argument("<out>", "the .yaml or .json file to write")
  .addOption(flag("--force", "overwrite that file"))
  .action(async (file, out, flags) => (await import("./convert.ts")).convertCommand(file, out, flags));

program
  .command("bots")
  .description("wander about a running world with real clients")
  .argument("<url>", "the world's http:// or ws:// URL")
  .addOption(flag("--world <file>", "a world module, whose own bots then play"))
  .addOption(flag("--count <number>", "how many bots").argParser(wholeNumber(1, 50_000)).default(10))
  .addOption(flag("--seconds <number>", "how long they stay once all have joined").argParser(duration).default(10))
  .addOption(flag("--token <prefix>", "each bot's token is this and its number").default("bot-"))
  .addOption(flag("--transport <name>", "with udp, they also use datagrams").choices(["tcp", "udp"]).default("tcp"))
  .addOption(json())
  .action(async (url, flags) => (await import("./bots.ts")).botsCommand(url, flags));

program
  .command("play")
  .description("play in a running world of rooms, in this terminal")
  .argument("<url>", "the world's http:// or ws:// URL")
  .addOption(flag("--name <name>", "what a new guest is called"))
  .addOption(flag("--token <token>", "for a world with accounts"))
  .addOption(flag("--guest-file <file>", "keeps a guest's key, to come back as the same character"))
  .action(async (url, flags) => (await import("./play/index.ts")).playCommand(url, flags));

program
  .command("simulate")
  .description("run a cluster under faults in virtual time, and check the guarantees")
  .argument("[world]", `${WORLD}; without one, a built-in trading game`)
  .addOption(
    flag("--seed <number>", "the first run's seed")
      .argParser(wholeNumber(0, 2 ** 48))
      .default(1),
  )
  .addOption(flag("--runs <number>", "how many seeds to try").argParser(wholeNumber(1, 1e6)).default(1))
  .addOption(unit())
  .addOption(json())
  .action(async (file, flags) => (await import("./simulate.ts")).simulateCommand(file, flags));

const admin = program.command("admin").description("send to, read and manage a running world's players and services");
const TARGET = "an id, or @USER for the character that a user last played";

/** `request` makes the body of the request from the command's arguments and its own flags. */
function adminCommand(name: string, description: string, request: (args: string[], flags: object) => object): Command {
  return admin
    .command(name)
    .description(description)
    .addOption(flag("--url <url>", "the world's http:// or https:// URL").default("http://127.0.0.1:4000"))
    .addOption(givenAdminToken())
    .action(async function (this: Command) {
      const { url, adminToken, ...flags } = this.opts();
      await (await import("./admin.ts")).callAdmin(url, adminToken, name, request(this.processedArgs, flags));
    });
}

adminCommand("player", "print the id of a user's character", ([user, name]) => ({ user, name }))
  .argument("<user>", "the user's id")
  .argument("[name]", "the character's name; without it, the last that was played");
adminCommand("service", "print the id of a service", ([type, key]) => ({ type, key }))
  .argument("<type>", "the service's type")
  .argument("<key>", "the service's key");
adminCommand("send", "send a durable message", ([target, message, payload], flags) => ({
  target,
  message,
  payload,
  ...flags,
}))
  .argument("<target>", TARGET, adminTarget)
  .argument("<message>", "the message's name")
  .argument("[payload]", "a JSON object", jsonValue)
  .option("--once <key>", "have no effect if this key has been used before");
adminCommand("read", "print the stored state of an entity or a service", ([target]) => ({ target })).argument(
  "<target>",
  TARGET,
  adminTarget,
);
adminCommand("list", "print a page of the services of a type", ([type], flags) => ({ type, ...withBounds(flags) }))
  .argument("<type>", "the services' type")
  .option("--by <index>", "order by this index, and not by key")
  .option("--descending", "begin with the highest")
  .option("--limit <count>", "the most to print", wholeNumber(1, 1e6))
  .option("--from <value>", "the lowest value to include")
  .option("--to <value>", "the highest value to include")
  .option("--prefix <text>", "include only text that begins with this")
  .option("--after <cursor>", "begin after the service that has this cursor");
adminCommand("kick", "end a user's session", ([user, reason]) => ({ user, reason }))
  .argument("<user>", "the user's id")
  .argument("[reason]", "what the user's client is told");
adminCommand("ban", "kick a user, and refuse its logins", ([user, reason], flags) => ({ user, reason, ...flags }))
  .argument("<user>", "the user's id")
  .argument("[reason]", "what the user's client is told")
  .option("--seconds <count>", "how long the ban lasts; without it, until unban", wholeNumber(1, 1e10));
adminCommand("unban", "lift a user's ban", ([user]) => ({ user })).argument("<user>", "the user's id");
adminCommand("export-user", "print what is stored of a user", ([user]) => ({ user })).argument(
  "<user>",
  "the user's id",
);
adminCommand("erase-user", "delete a user for good", ([user]) => ({ user })).argument("<user>", "the user's id");

program
  .command("check")
  .description("say what deploying a world would do to a store or a backup, and change nothing")
  .argument("<world>", WORLD)
  .addOption(data())
  .addOption(store())
  .addOption(flag("--backup <file>", "a backup, in place of a store"))
  .addOption(unit())
  .addOption(json())
  .action(async (file, flags, command: Command) => {
    const { backup, data, store } = flags;
    if (backup !== undefined && (data ?? store) !== undefined) command.error(`error: give only one of ${SOURCES}`);
    if (!(backup || data || store)) command.error(withDataFolders(`error: give ${SOURCES}`));
    await (await import("./check.ts")).checkCommand(file, backup ? { backup } : { store: storeOf(command) }, flags);
  });

program
  .command("backup")
  .description("save a whole world to a file, also while it runs")
  .argument("<file>", "the file to write: a new one, or an earlier backup")
  .addOption(data())
  .addOption(store())
  .action(async (file, _flags, command) => (await import("./backup.ts")).backupCommand(file, storeOf(command)));

program
  .command("restore")
  .description("fill an empty store from a backup")
  .argument("<file>", "the file to read")
  .addOption(data())
  .addOption(store())
  .action(async (file, _flags, command) => (await import("./backup.ts")).restoreCommand(file, storeOf(command)));

program
  .command("dead-letters")
  .description("list the durable messages that neither their target nor their sender could take")
  .addOption(data())
  .addOption(store())
  .option("--delete <keys...>", "erase these, once you have dealt with them")
  .addOption(json())
  .action(async (flags, command) => (await import("./dead-letters.ts")).deadLettersCommand(storeOf(command), flags));

program
  .command("quarantine")
  .description("list the game code that is not run because it has hung")
  .addOption(data())
  .addOption(store())
  .option("--release <handlers...>", "run these again, once you have fixed them")
  .addOption(json())
  .action(async (flags, command) => (await import("./quarantine.ts")).quarantineCommand(storeOf(command), flags));

/** Says what went wrong, and gives the exit status. Only a bug of Marchland's own gets a stack trace. */
function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof InputError)) console.error(error);
  else console.error(["marchland", sourceLocationOf(error.cause), error.message].filter(Boolean).join(": "));
  return 1;
}

process.exitCode = await program.parseAsync().then(() => process.exitCode ?? 0, explain);
// A world module may have left timers or connections open. Output to a pipe has to get there first.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
