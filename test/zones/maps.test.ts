import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "marchland/client";
import { defineSetup, serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { box, game } from "../support/yard.ts";

/** Writes a Tiled map with one zone, all over it, for each set of properties. */
function writeMap(dir: string, ...zones: Record<string, string>[]): string {
  const objects = zones.map((properties, id) => ({
    ...{ id: id + 1, name: `zone${id}`, x: 0, y: 0, width: 256, height: 256 },
    properties: Object.entries(properties).map(([name, value]) => ({ name, type: "string", value })),
  }));
  const size = { width: 8, height: 8, tilewidth: 32, tileheight: 32 };
  const layers = [{ type: "objectgroup", name: "zones", objects }];
  const file = join(dir, "land.tmj");
  writeFileSync(file, JSON.stringify({ type: "map", orientation: "orthogonal", ...size, tilesets: [], layers }));
  return file;
}

test("inspect reports the triggers and guards that the world lacks", async () => {
  const map = writeMap(scratchFolder(), { onEnter: "enterMessage, ring" }, { guard: "bouncer" });
  const { status, stdout } = await runCli(["inspect", map, "--json"]);
  expect([status, JSON.parse(stdout).warnings]).toEqual([
    0,
    [/no walls/, /no start/, /"zone0".*"ring"/, /"zone1".*"bouncer"/].map((text) => expect.stringMatching(text)),
  ]);
});

test("the server gives out the audio files that a map names, and no other file or path", async () => {
  const dir = scratchFolder();
  for (const name of ["owl #1.ogg", "unnamed.ogg", "notes.txt"]) writeFileSync(join(dir, name), `bytes of ${name}`);
  const map = writeMap(dir, ...["owl #1.ogg", "notes.txt", "missing.ogg"].map((playAudio) => ({ playAudio })));
  const remote = { url: "https://example.invalid/wind.ogg", volume: 1, loop: true };
  const zones = [{ name: "sky", shape: box(0, 8, 0, 8), features: { sounds: [remote] } }];
  const world = defineSetup(game, { spaces: { land: { map, zones } } }).world({ join: (_, enter) => enter("hero") });
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent" });
  onTestFinished(running.close);
  const client = await connect(game, running.url);
  onTestFinished(() => client.close());

  const urls = client.environment.sounds.map(({ url }) => url);
  expect(urls).toEqual(["sounds/0/owl%20%231.ogg", "sounds/1/notes.txt", "sounds/2/missing.ogg", remote.url]);
  const get = (path: string): Promise<Response> => fetch(new URL(path, running.url));
  expect(await (await get(urls[0]!)).text()).toBe("bytes of owl #1.ogg");
  for (const path of [urls[1]!, urls[2]!, "sounds/0/unnamed.ogg", "sounds/0/..%2Fnotes.txt", "sounds/3/unnamed.ogg"]) {
    expect([path, (await get(path)).status]).toEqual([path, 404]);
  }
});
