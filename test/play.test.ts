import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import type { Client } from "../src/client/index.ts";
import { CLOSE_CODES } from "../src/protocol/wire/constants.ts";
import { launchBrowser } from "./support/browser.ts";
import { type Finished, runCli, startServer, type TestServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";
import { available } from "./support/services.ts";
import { openTerminal } from "./support/terminal.ts";

declare global {
  interface Window {
    marchland: Client;
  }
}

const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}]/u;
const COLOR = /\p{Cc}\[[\d;]*m/u;
/** The flags that `openTerminal` gives to `script` are util-linux's. */
const withTerminal = test.skipIf(process.platform !== "linux");

function pipe(url: string, commands: readonly string[], ...flags: string[]): Promise<Finished> {
  return runCli(["play", url, ...flags], { input: commands.join("\n") });
}

async function serveForTest(world: string): Promise<TestServer> {
  const server = await startServer([world]);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

describe("on the planets", () => {
  let server: TestServer;

  beforeAll(async () => {
    server = await startServer(["examples/planets/world.ts"]);
  });

  afterAll(() => server?.stop());

  withTerminal(
    "a terminal has a coloured map and line editing, and news does not wipe what is being typed",
    async () => {
      const terminal = openTerminal(["play", server.url, "--name", "Ada"]);
      await terminal.sees("Verdant: launch pad (0, 0)");
      await terminal.sees("> ");
      expect(terminal.raw()).toContain('\x1b[48;5;107;38;5;16m" \x1b[0m');
      terminal.type("say hellp\x7f");
      await pipe(server.url, ["say \x1b[2Jboo"], "--name", "Bob");
      await terminal.sees("Bob arrives.");
      await terminal.sees('Bob says, "\ufffd[2Jboo"');
      await terminal.sees("> say hell");
      await terminal.sees("Bob leaves.");
      terminal.type("o\r");
      await terminal.sees('You say, "hello"');
      terminal.type("up\rsoutheast\rdown\r");
      await terminal.sees("Rust: launch pad (0, 0)");
      terminal.type("quit\r");
      expect(await terminal.status).toBe(0);
      expect(terminal.raw()).not.toContain("\x1b[2J");
    },
  );

  withTerminal.each([
    ["Ctrl-C", "\x03"],
    ["Ctrl-D", "\x04"],
  ])("with NO_COLOR a terminal has no colour, and %s quits", async (_, key) => {
    const terminal = openTerminal(["play", server.url], { NO_COLOR: "1" });
    await terminal.sees('"  grassland');
    await terminal.sees("> ");
    terminal.type(key);
    expect(await terminal.status).toBe(0);
    expect(terminal.raw()).not.toMatch(COLOR);
  });

  test("piped commands take effect one at a time, until the input ends", async () => {
    const commands = ["n", "take", "TAKE flax", "i", "up", "", "xyzzy", "e", "drop", "look", "say", "who", "bag"];
    const { status, stdout, stderr } = await pipe(server.url, commands, "--name", "Cy");
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).not.toMatch(CONTROLS);
    expect(stdout.split(/^> /m).slice(1)).toEqual([
      expect.stringMatching(/^n\n.*Verdant: grassland \(0, 1\)\n.*You see: .*flax \(3\)/s),
      "take\nYou take the flax. You have 1.\n",
      "TAKE flax\n(This world chooses what you take.)\nYou take the flax. You have 2.\n",
      "i\nYou carry: flax (2).\n",
      "up\nYou cannot go that way.\n",
      'xyzzy\nThere is no command "xyzzy". Try "help".\n',
      expect.stringMatching(/^e\n.*\(1, 1\)/s),
      "drop\nYou drop the flax.\n",
      expect.stringMatching(/^look\n.*You see: .*flax/s),
      "say\nWhat do you want to say?\n",
      "who\nPlayers in view:\n  Cy (you)\n",
      "bag\nYou carry: flax.\n",
    ]);
  });

  test("a guest file brings the character back, and a file of something else is left alone", async () => {
    const file = join(scratchFolder(), "guest.json");
    await pipe(server.url, ["up", "n", "down"], "--name", "Di", "--guest-file", file);
    expect((await pipe(server.url, [], "--guest-file", file)).stdout).toMatch(/Welcome, Di\..*Pale: launch pad/s);
    expect(statSync(file).mode & 0o077).toBe(0);
    writeFileSync(file, '{"name":"mine"}');
    expect(await pipe(server.url, [], "--guest-file", file)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is not a file of"),
    });
    expect(readFileSync(file, "utf8")).toBe('{"name":"mine"}');
  });

  withTerminal("a second login cuts off the first, which ends with status 1", async () => {
    const flags = ["--guest-file", join(scratchFolder(), "guest.json")];
    const terminal = openTerminal(["play", server.url, ...flags]);
    await terminal.sees("Exits:");
    await pipe(server.url, [], ...flags);
    await terminal.sees("the connection ended");
    expect(await terminal.status).toBe(1);
  });

  test.skipIf(!available.chromium || process.platform !== "linux")(
    "a player in a browser and one in a terminal meet",
    { timeout: 120_000 },
    async () => {
      const terminal = openTerminal(["play", server.url, "--name", "Tess"]);
      await terminal.sees("Exits:");
      const browser = await launchBrowser(available.chromium!);
      onTestFinished(() => browser.close());
      const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
      await page.goto(`${server.url}?name=Webb`);
      await terminal.sees("Webb arrives.");
      await page.getByText("Tess", { exact: true }).waitFor({ state: "attached" });

      await page.evaluate(() => window.marchland.me.actions.say!({ text: "Hello, terminal" }));
      await terminal.sees('Webb says, "Hello, terminal"');
      const heard = await page.evaluateHandle(() => {
        const texts: unknown[] = [];
        window.marchland.onEvent("told", ({ text }) => texts.push(text));
        return texts;
      });
      terminal.type("say Hello, browser\rw\rwho\r");
      await page.waitForFunction((texts) => texts.includes('Tess says, "Hello, browser"'), heard);
      await terminal.sees("Webb, 1 east");
      await page.keyboard.down("a");
      await terminal.sees("Webb arrives.");
    },
  );
});

test("no text of a world's can steer the terminal, and a game without `step` is walked", async () => {
  const { url } = await serveForTest("test/support/rude-world.ts");
  const commands = ["say hi", `say ${"x".repeat(65)}`, "bag", "who", "take", "ne", "n", "s"];
  const { status, stdout, stderr } = await pipe(url, commands);
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).not.toMatch(CONTROLS);
  expect(stdout).not.toMatch(/^forged/m);
  for (const text of ["name", "floor", "description", "sign", "hi", "item"]) expect(stdout).toContain(`${text}\ufffd`);
  expect(stdout).toMatch(/too long: 64.*You cannot take in this world.*\(1, 1\).*cannot go that way.*\(1, 0\)/s);
});

test("play goes on after an action has outrun its rate", async () => {
  const { url } = await serveForTest("test/support/rude-world.ts");
  const { status, stdout, stderr } = await pipe(url, ["say one", "say two", "take"]);
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("You cannot take in this world");
});

test("a refusal is one harmless line, with status 1", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  server.on("connection", (socket) => socket.close(CLOSE_CODES.refused, "go\x1b[2J\naway"));
  await once(server, "listening");
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  expect(await pipe(url, [])).toEqual({
    status: 1,
    stdout: "",
    stderr: `marchland: cannot join ${url}: go\ufffd[2J away\n`,
  });
});

test("a world without rooms and a bad URL give status 1, and no URL gives 2", async () => {
  const { url } = await serveForTest("examples/town/world.ts");
  expect(await pipe(url, [])).toMatchObject({ status: 1, stderr: expect.stringContaining('"town" has no rooms') });
  expect(await pipe("planets", [])).toMatchObject({ status: 1, stderr: expect.stringContaining('unlike "planets"') });
  expect((await runCli(["play"])).status).toBe(2);
});
