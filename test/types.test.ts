import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { typeErrors } from "./support/compile.ts";

const GAME = `
import { defineGame, entity, request, service, t, walk } from "marchland";
import { connect } from "marchland/client";
import { defineSetup } from "marchland/server";

const gear = t.union("kind", { sword: { damage: t.u8() }, potion: { heal: t.u8() } });
const game = defineGame({
  services: { guild: service({ state: { bank: t.u32(), relic: t.optional(gear) }, timers: { raid: { size: t.u8() } } }) },
  features: { pvp: t.bool() },
  entities: {
    hero: entity({
      player: true,
      state: { name: t.string(24), gold: t.u32().private(), party: t.string(16).server(), bag: t.list(t.u8()) },
      movement: walk({ speed: 6 }),
      actions: { say: { text: t.string(80) }, equip: { gear, note: t.optional(t.string(8)), on: t.ref("wolf") } },
      events: { hurt: { by: t.ref("wolf") } },
      durable: { grant: { gold: t.u32() } },
      requests: { buy: request({ price: t.u8() }, { result: t.enum(["ok", "poor"]) }), audit: request({}).server() },
      asks: { tame: { bait: t.u8() } },
    }),
    wolf: entity({ state: { mood: t.enum(["calm", "wild"]) }, messages: { pet: {} }, timers: { die: {} },
      requests: { tame: request({}, { result: t.enum(["ok", "poor"]) }), weigh: request({}, { kilos: t.u8() }) } }),
  },
});
export const setup = defineSetup(game, {
  auth: async ({ token }) => ({ id: token, level: 1 }),
  tasks: { rank: async (id: string) => id.length },
  spaces: { land: {} },
});
export const client = await connect(game, "ws://localhost:4000");
export const shape = { kind: "circle", x: 0, y: 0, radius: 1 } as const;
export { defineSetup, entity, game, t };
`;

const hero = (body: string): string => `setup.entity("hero", { tick: (me) => { ${body}; } })`;
const wolf = (body: string): string => `setup.entity("wolf", { tick: (me) => { ${body}; } })`;
const world = (rest: string): string => `setup.world({ join: (_, enter) => enter("hero"), ${rest} })`;
const crypt = (options: string): string => `defineSetup(game, { spaces: { land: {}, crypt: { ${options} } } })`;
const gate = (body: string): string => world(`triggers: { gate: { enter: (who, zone, reason) => { ${body}; } } }`);
const guild = (body: string): string => `setup.service("guild", { start: (me) => { ${body}; } })`;
const helper = (type: string, body: string): string =>
  `const helper = (it: import("marchland/server").${type}) => ${body}`;

/** In each, `«right|wrong»` marks the only difference between code that must compile and code that must not. */
const MISTAKES: Record<string, string> = {
  "handlers of a misspelt entity": `setup.entity("«hero|herro»", {})`,
  "spawning a misspelt entity": hero(`me.spawn("«wolf|wolfe»")`),
  "a query for a misspelt entity": hero(`me.near("«wolf|wolfe»", 5)`),
  "a misspelt field": hero("me.state.«gold|golld» = 1"),
  "a misspelt field of a spawn": hero(`me.spawn("wolf", { state: { «mood|mod»: "calm" } })`),
  "a value of the wrong type": hero(`me.state.gold = «1|"1"»`),
  "a value outside an enum": wolf(`me.state.mood = "«wild|mild»"`),
  "a misspelt message": hero(`me.send(me.spawn("wolf"), "«pet|pat»")`),
  "a message for another type": hero(`me.send(«me.spawn("wolf")|me.id», "pet")`),
  "a message without its payload": hero(`me.send(me.id, "grant"«, { gold: 1 }|»)`),
  "a handler for a misspelt message": `setup.entity("hero", { messages: { «grant|grunt»: () => {} } })`,
  "a handler in a group that is empty": `setup.entity("«wolf|hero»", { timers: { die: () => {} } })`,
  "a misspelt handler": `setup.entity("hero", { «start|begin»: () => {} })`,
  "a misspelt timer": wolf(`me.after(1, "«die|dye»")`),
  "cancelling a misspelt timer": wolf(`me.cancel("«die|dye»")`),
  "a misspelt event": hero(`me.emit("«hurt|hart»", { by: null })`),
  "a reference to the wrong type": hero(`me.emit("hurt", { by: «me.spawn("wolf")|me.id» })`),
  "a misspelt input": hero("me.move({ «x|z»: 1 })"),
  "a task with the wrong argument": hero(`me.task("rank", «"a"|1»)`),
  "the value of a task that may have failed": `setup.entity("hero", { tasks: { rank: (_, o) => «o.ok && |»o.value } })`,
  "a misspelt space": hero(`me.travel("«land|lamd»#gate")`),
  "a point in a misspelt space": hero(`me.travel({ space: "«land|lamd»", x: 0, y: 0 })`),
  "populating a misspelt space": world("populate: { «land|lamd»: () => {} }"),
  "an async handler": `setup.entity("hero", { start: «|async» () => {} })`,
  "an async action handler": `setup.entity("hero", { actions: { say: «|async» () => {} } })`,
  "an async populate": world("populate: { land: «|async» () => {} }"),
  "a misspelt feature of a zone": crypt(`zones: [{ name: "a", shape, features: { «pvp|pvb»: true } }]`),
  "a feature of the wrong type": crypt("features: { pvp: «true|1» }"),
  "a misspelt feature of a zone that is set": hero(`me.setZone({ name: "a", shape, features: { «pvp|pvb»: true } })`),
  "a misspelt feature in a handler": hero("me.environment.«pvp|pvb»"),
  "a misspelt feature in a client": "client.onEnvironment(({ fog, «pvp|pvb» }) => fog?.far)",
  "a door to a misspelt space": crypt(`doors: [{ name: "a", shape, to: "«land|lamd»#gate" }]`),
  "a misspelt field in an instance function": crypt("instance: (who) => who.state.«party|partie»"),
  "a misspelt space beside an instance function": `${crypt("instance: (who) => who.state.party")}.entity("hero", { start: (me) => me.travel("«crypt|cript»") })`,
  "a misspelt field in a trigger": gate("who.state.«gold|golld» = 1"),
  "a misspelt space in a trigger": gate(`if (zone.properties.open) who.travel("«land|lamd»#entry")`),
  "a reason of the wrong kind": gate(`reason === "«spawned|despawned»"`),
  "a player's field in a trigger for wolves": world(
    `triggers: { den: setup.trigger(["wolf"], { leave: (who) => who.state.«mood|name» }) }`,
  ),
  "a trigger for a misspelt entity": `setup.trigger(["«wolf|wolfe»"], {})`,
  "an async trigger": world("triggers: { gate: { enter: «|async» () => {} } }"),
  "an async trigger for wolves": `setup.trigger(["wolf"], { leave: «|async» () => {} })`,
  "a misspelt field in a guard": world("guards: { rich: (who) => who.state.«gold|golld» > 1 }"),
  "an async guard": world("guards: { rich: «|async» () => true }"),
  "a part that a search did not ask for": hero(`me.space.findZones({}, { parts: "shape" })[0]?.«shape|properties»`),
  "a private field of another": wolf(`me.nearest("hero", 5)?.state.«name|gold»`),
  "a server field of another": wolf(`me.nearest("hero", 5)?.state.«name|party»`),
  "changing another": hero(`«me|me.near("hero", 5)[0]!».state.name = ""`),
  "changing a list of another": hero(`«me|me.near("hero", 5)[0]!».state.bag.push(1)`),
  "entering as something that is no player": `setup.world({ join: (_, enter) => enter("«hero|wolf»") })`,
  "a field that auth does not give": `setup.world({ join: (user, enter) => enter("hero", { heading: user.«level|rank» }) })`,
  "a private field inside a list": "t.list(t.u8()«|.private()»)",
  "a misspelt part of a definition": "entity({ «persistent|persistant»: true })",
  "a client that reads another's private field": `client.each("hero", (hero) => hero.state.«name|gold»)`,
  "a client that reads its own server field": "client.me.state.«gold|party»",
  "a client that watches a misspelt entity": `client.each("«wolf|wolfe»", () => {})`,
  "a client with a misspelt action": `client.me.actions.«say|sey»({ text: "" })`,
  "a request with a misspelt payload": "client.me.requests.buy({ «price|prize»: 1 })",
  "a misspelt field of an answer": "(await client.me.requests.buy({ price: 1 })).«result|reslut»",
  "a client that makes a request for the server": "client.me.requests.«buy|audit»",
  "an answer outside its type": `setup.entity("hero", { requests: { buy: () => ({ result: "«ok|okay»" }) } })`,
  "an async request handler": `setup.entity("hero", { requests: { audit: «|async »() => {} } })`,
  "a forward to another type of answer": `setup.entity("hero", { requests: { buy: (me) => me.forward(me.spawn("wolf"), «"tame", {}, { bait: 1 }|"weigh"») } })`,
  "asking a misspelt request": hero(`me.ask(me.spawn("wolf"), "«weigh|way»")`),
  "asking without the context": hero(`me.ask(me.spawn("wolf"), "tame", {}«, { bait: 1 }|»)`),
  "a misspelt field of a context": `setup.entity("hero", { answers: { tame: (_, { context }) => context.«bait|bate» } })`,
  "an answer that may be a failure": `setup.entity("hero", { answers: { weigh: (_, { ok, value }) => «ok|!ok» && value.kilos } })`,
  "a misspelt field in onChange": `client.onChange("hero", (_, fields) => fields.includes("«gold|golld»"))`,
  "a server field in onChange": `client.onChange("*", (_, fields) => fields.includes("«mood|party»"))`,
  "an optional value that may be null": guild("me.state.relic«?|».kind"),
  "a field of another variant": guild(`if (me.state.relic?.kind === "sword") me.state.relic.«damage|heal»++`),
  "a misspelt variant": guild(`me.state.relic = { kind: "«potion|lotion»", heal: 1 }`),
  "a payload without a ref": `client.me.actions.equip({ gear: { kind: "sword", damage: 1 }«, on: null|» })`,
  "a misspelt repeating timer": guild(`me.every(1, "«raid|rade»", { size: 1 })`),
  "a daily timer without its payload": guild(`me.daily({ time: "18:00", timeZone: "UTC" }, "raid"«, { size: 1 }|»)`),
  "a directory entry of another type": hero(`me.directory.named("a")?.type === "«hero|wolf»"`),
  "the id of a spawn in populate": world(
    `populate: { land: (land) => { const id: import("marchland").Id<"«wolf|hero»"> = land.spawn("wolf"); } }`,
  ),
  "short: a misspelt type in Me": `${helper('Me<typeof setup, "«hero|herro»">', "0")}`,
  "short: a misspelt type in ServiceMe": `${helper('ServiceMe<typeof setup, "«guild|hero»">', "0")}`,
  "short: a misspelt space in a helper": `${helper('Me<typeof setup, "hero">', 'it.travel("«land|lamd»")')}; ${hero("helper(me)")}`,
  "a misspelt field in a helper": `${helper('ServiceMe<typeof setup, "guild">', "it.state.«bank|bonk»")}; ${guild("helper(me)")}`,
  "a helper for another type": `${helper('Me<typeof setup, "«hero|wolf»">', "0")}; ${hero("helper(me)")}`,
  "a helper for several types": `${helper('Me<typeof setup, "hero" | "wolf">', "it.«x|state.gold»")}; ${hero("helper(me)")}; ${wolf("helper(me)")}`,
  "a join hook in a file of its own": `const join: import("marchland/server").Join<typeof setup> = (user, enter) => enter("hero", { state: { gold: user.«level|levle» } }); setup.world({ join })`,
  "a scope that is written out": `${helper('Me<{ game: typeof game; space: "land"; tasks: { rank: (id: string) => Promise<number> } }, "hero">', "it.state.«gold|golld»")}; ${hero("helper(me)")}`,
  "a private field of Other": `${helper('Other<typeof setup, "hero">', "it.state.«name|gold»")}; ${wolf('me.near("hero", 1).map(helper)')}`,
  "a misspelt field of Hit": `${helper('Hit<typeof setup, "wolf">', "it.entity?.state.«mood|mod»")}; ${hero('helper(me.ray(me, { types: ["wolf"] })!)')}`,
  "a misspelt field of Receipt": `${helper("Receipt<typeof setup>", "it.payload.«gold|golld»")}; setup.entity("hero", { returned: (_, receipt) => helper(receipt) })`,
  "a misspelt spawn of Populating": `${helper("Populating<typeof setup>", 'it.spawn("«wolf|wolfe»")')}; ${world("populate: { land: helper }")}`,
  "a client with a misspelt event": `client.onEvent("«hurt|hart»", () => {})`,
};

test("each mistake is a compile error, and the same code without it is not", () => {
  const files: Record<string, string> = { "game.ts": GAME };
  const wrong = Object.entries(MISTAKES).map(([name, code]) => {
    const stem = name.replace(/\W+/g, "-");
    const text = `import { client, defineSetup, entity, game, setup, shape, t } from "./game.ts";\n${code};`;
    files[`${stem}.right.ts`] = text.replace(/«(.*)\|(.*)»/, "$1");
    files[`${stem}.wrong.ts`] = text.replace(/«(.*)\|(.*)»/, "$2");
    return `${stem}.wrong.ts`;
  });
  const errors = typeErrors(files);
  expect(errors.filter((error) => !wrong.some((file) => error.startsWith(file)))).toEqual([]);
  expect(wrong.filter((file) => !errors.some((error) => error.startsWith(file)))).toEqual([]);
  const short = errors.filter((error) => error.startsWith("short-")).map((error) => error.replace(/^.*?TS\d+: /, ""));
  expect(short.filter(({ length }) => length > 100)).toEqual([]);
});

test("the town compiles", () => {
  const files = ["game.ts", "world.ts"].map((name) => [name, readFileSync(`examples/town/${name}`, "utf8")]);
  expect(typeErrors(Object.fromEntries(files))).toEqual([]);
});
