import { readFileSync } from "node:fs";
import { parseSync } from "vite";
import { expect, test } from "vitest";

/** Each name is a promise to users. Add one only with its documentation. */
const EXPORTS = {
  ".": {
    values: ["compass", "defineGame", "entity", "fly", "movement", "projectile", "request", "service", "t", "walk"],
    types: [
      "Body",
      "Direction",
      "EntityDefinition",
      "Field",
      "Game",
      "Id",
      "Movement",
      "RequestDefinition",
      "ServiceDefinition",
      "StepContext",
    ],
  },
  "./server": {
    values: ["coturn", "defineBot", "defineSetup", "earthlike", "jwtAuth", "messageTrigger", "serve"],
    types: [
      "Admin",
      "Bot",
      "BotContext",
      "Damage",
      "ErasureReport",
      "Grid",
      "Guest",
      "Hit",
      "HttpRoute",
      "IceConfig",
      "IceHook",
      "Invariant",
      "Join",
      "Marker",
      "Me",
      "Migration",
      "Other",
      "Place",
      "Populating",
      "Receipt",
      "Refusal",
      "RegionInfo",
      "RegionOptions",
      "RequestFailure",
      "Room",
      "RoomDraft",
      "RunningWorld",
      "SavedEntity",
      "SavedMessage",
      "SavedRequest",
      "SavedService",
      "SavedWorld",
      "ServeOptions",
      "ServiceMe",
      "Shape",
      "SpaceOptions",
      "Spot",
      "StoredEntity",
      "TaskContext",
      "UserExport",
      "Viewer",
      "Visitor",
      "VoiceGroup",
      "VoiceOptions",
      "World",
      "Zone",
      "ZoneOptions",
    ],
  },
  "./client": {
    values: ["ConnectError", "RequestError", "connect"],
    types: [
      "ActionRefusal",
      "BiomeDetails",
      "BoundaryDetails",
      "Character",
      "Client",
      "CloseReason",
      "ConnectOptions",
      "Entity",
      "Environment",
      "EventData",
      "GoneReason",
      "Notice",
      "Player",
      "Profile",
      "RegionDetails",
      "RoomDetails",
      "Scene",
      "Scenery",
      "SpaceDetails",
      "Status",
      "TerrainTile",
      "Watched",
    ],
  },
  "./canvas": {
    values: ["paintScene"],
    types: ["PaintOptions", "PaintedScene"],
  },
  "./voice": {
    values: ["createVoice"],
    types: ["CreateVoiceOptions", "Voice", "VoiceError", "VoiceGroup", "VoicePeer"],
  },
  "./testing": {
    values: ["simulate"],
    types: ["ServerEntity", "SimulateOptions", "Simulation"],
  },
};

const entryPoints: Record<string, string> = JSON.parse(readFileSync("package.json", "utf8")).exports;

test("the package has six entry points", () => {
  expect(Object.keys(entryPoints)).toEqual(Object.keys(EXPORTS));
});

test.each(Object.entries(EXPORTS))("%s exports what is listed, and no more", async (entryPoint, expected) => {
  const file = entryPoints[entryPoint]!.replace(/^\.\/dist\/(.*)\.js$/, "src/$1.ts");
  const values = Object.keys(await import(/* @vite-ignore */ `../${file}`)).sort();
  const types = parseSync(file, readFileSync(file, "utf8"))
    .module.staticExports.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name ?? "*"))
    .filter((name) => !values.includes(name))
    .sort();
  expect({ values, types }).toEqual(expected);
});

test("the reference has every export, under its entry point", () => {
  const sections = readFileSync("docs/reference.md", "utf8").split("\n## ").slice(1);
  const missing = Object.values(EXPORTS).flatMap(({ values, types }, index) =>
    [...values, ...types].filter((name) => !sections[index]!.includes(`\`${name}\``)),
  );
  expect(missing).toEqual([]);
});
