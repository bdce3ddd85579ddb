import { fileURLToPath } from "node:url";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Team } from "./game.ts";
import world from "./world.ts";

// Virtual time does not wait for a signature to be checked. The browser's test uses real tokens.
vi.mock("./tokens.ts", () => ({
  auth: ({ token }) => ({ id: token, name: token.split("/")[1], claims: { team: token.split("/")[0] } }),
}));

const base = fileURLToPath(new URL(".", import.meta.url));
/** Ways from the start, as x, y, x, y and so on. */
const TO_ASPEN = [11, 12.6, 10.2, 12, 8.6, 12];
const TO_BIRCH = [10.5, 13.5, 10.5, 18, 8.6, 18];
const TO_LIBRARY = [23, 12.6, 23.8, 12, 25.4, 12];
const TO_TEAM = [23, 13.5, 23, 17.6, 25, 17.6, 25, 16];

function open() {
  const sim = simulate(world, { base, workers: 2 });
  onTestFinished(() => {
    expect(sim.violations).toEqual([]);
    expect(sim.logs.filter(({ level }) => level !== "info")).toEqual([]);
  });
  async function arrive(name: string, way: number[] = [], team: Team = "Design") {
    const client = await sim.connect({ token: `${team}/${name}` });
    const heard: string[] = [];
    client.onEvent("said", ({ name, text }) => heard.push(`${name}: ${text}`));
    client.onEvent("told", ({ text }) => heard.push(text));
    /** Gives up on a point after 3 s, and on the way at a door. */
    async function walk(points: number[]) {
      const space = client.space.name;
      for (let i = 0; i < points.length; i += 2) {
        for (let step = 0; step < 60 && client.space.name === space; step++) {
          const [x, y] = [points[i]! - client.me.latest.x, points[i + 1]! - client.me.latest.y];
          if (Math.hypot(x, y) < 0.15) break;
          client.me.move({ x, y });
          await sim.advance(0.05);
        }
      }
      client.me.move({ x: 0, y: 0 });
      await sim.advance(0.5);
    }
    async function say(text: string) {
      const answer = await sim.settle(client.me.requests.say({ text }));
      await sim.advance(0.3);
      return answer;
    }
    const seen = (type: string) => [...client.entities.values()].filter((it) => it.type === type);
    await sim.advance(0.5);
    await walk(way);
    return { client, heard, walk, say, seen };
  }
  return { sim, arrive };
}

test("on the open floor, a voice carries 5 m", async () => {
  const { arrive } = open();
  const [ada, bea, cy] = [
    await arrive("Ada", [16, 13]),
    await arrive("Bea", [20.6, 13]),
    await arrive("Cy", [21.5, 13]),
  ];
  await ada.say(" hello ");
  await ada.say("  ");
  expect([ada.heard, bea.heard, cy.heard]).toEqual([["Ada: hello"], ["Ada: hello"], []]);
});

test("a meeting room hears all of its own talk, and none passes its doorway", async () => {
  const { arrive } = open();
  const ada = await arrive("Ada", TO_ASPEN);
  const bea = await arrive("Bea", [...TO_ASPEN, 8, 9, 2.6, 9]);
  const cy = await arrive("Cy", TO_ASPEN.slice(0, 4));
  await ada.say("inside");
  await cy.say("outside");
  expect([ada.heard, bea.heard, cy.heard]).toEqual([["Ada: inside"], ["Ada: inside"], ["Cy: outside"]]);
});

test("a full room keeps the next one out until somebody leaves, and its sign counts", async () => {
  const { sim, arrive } = open();
  const [ada, bea, cy] = [await arrive("Ada", TO_BIRCH), await arrive("Bea", TO_BIRCH), await arrive("Cy", TO_BIRCH)];
  const sign = () => cy.seen("sign").find(({ state }) => state.room === "Birch")?.state;
  expect([ada, bea, cy].map(({ client }) => client.me.state.room)).toEqual(["Birch", "Birch", ""]);
  expect(cy.heard).toContain("Birch is full.");
  expect(sign()).toMatchObject({ people: 2, capacity: 2 });

  ada.client.close();
  await sim.until(() => sign()?.people === 1);
  await cy.walk(TO_BIRCH.slice(-2));
  expect(cy.client.me.state.room).toBe("Birch");
});

test("in the library nobody talks or hears", async () => {
  const { arrive } = open();
  const [ada, bea] = [await arrive("Ada", TO_LIBRARY), await arrive("Bea", TO_LIBRARY)];
  const cy = await arrive("Cy", TO_LIBRARY.slice(0, 4));
  expect(await ada.say("psst")).toEqual({ result: "silent" });
  await cy.say("hello");
  expect([ada.heard, bea.heard, cy.heard]).toEqual([[], [], ["Cy: hello"]]);
});

test("the whole floor hears the stage, but the rooms do not, and the stage hears only the stage", async () => {
  const { arrive } = open();
  const [ada, bea] = [await arrive("Ada", [16, 13, 16, 9]), await arrive("Bea", [16, 13, 16, 11])];
  const [cy, di] = [await arrive("Cy", [23, 13.5, 23, 18, 26, 21]), await arrive("Di", TO_ASPEN)];
  await ada.say("welcome");
  await bea.say("boo");
  expect([ada, bea, cy, di].map(({ heard }) => heard)).toEqual([
    ["Ada: welcome"],
    ["Ada: welcome", "Bea: boo"],
    ["Ada: welcome"],
    [],
  ]);
});

test("a block stops the talk both ways, until it is lifted", async () => {
  const { arrive } = open();
  const [ada, bea] = [await arrive("Ada"), await arrive("Bea")];
  for (const on of [true, false]) {
    ada.client.me.actions.block({ id: bea.client.me.id, on });
    await ada.say(`blocked is ${on}`);
    await bea.say(`is it ${on}?`);
  }
  expect(ada.heard).toEqual(["Ada: blocked is true", "Ada: blocked is false", "Bea: is it false?"]);
  expect(bea.heard).toEqual(["Bea: is it true?", "Ada: blocked is false", "Bea: is it false?"]);
});

test("only a moderator can mute somebody, and the mute ends by itself", async () => {
  const { sim, arrive } = open();
  const [ada, bea, cy] = [await arrive("Ada"), await arrive("Bea"), await arrive("Cy", [], "Support")];
  const results = [];
  for (const { client } of [bea, cy]) {
    client.me.actions.mute({ id: ada.client.me.id, on: true });
    await sim.advance(0.5);
    results.push((await ada.say("hello")).result);
  }
  expect([results, bea.heard]).toEqual([["said", "muted"], ["Ada: hello"]]);
  await sim.advance(120);
  expect(await ada.say("again")).toEqual({ result: "said" });
});

test("a sixth line at once is refused", async () => {
  const { sim, arrive } = open();
  const ada = await arrive("Ada");
  const lines = await sim.settle(Promise.allSettled([..."123456"].map((text) => ada.client.me.requests.say({ text }))));
  expect(ada.heard).toEqual([..."12345"].map((text) => `Ada: ${text}`));
  expect(lines[5]).toMatchObject({ reason: { code: "refused" } });
});

test("one door leads each team to a room of its own, and another leads back", async () => {
  const { arrive } = open();
  const [ada, bea] = [await arrive("Ada", TO_TEAM), await arrive("Bea", TO_TEAM)];
  const cy = await arrive("Cy", TO_TEAM, "Sales");
  await ada.say("ours");
  expect([ada, bea, cy].map(({ client }) => client.space.name)).toEqual(["team", "team", "team"]);
  expect([ada, bea, cy].map(({ seen }) => seen("person").length)).toEqual([2, 2, 1]);
  expect([bea.heard, cy.heard]).toEqual([["Ada: ours"], []]);
  expect(Math.hypot(ada.client.me.x - bea.client.me.x, ada.client.me.y - bea.client.me.y)).toBeGreaterThan(1.9);
  await cy.walk([8, 10]);
  expect([cy.client.space.name, cy.client.me.state.room]).toEqual(["office", ""]);
});

test("the window shows the garden, and lets no talk through", async () => {
  const { arrive } = open();
  const ada = await arrive("Ada", [16, 13, 16, 8.5]);
  const bea = await arrive("Bea", [23, 12.6, 23, 8]);
  await bea.walk([16, 5]);
  await bea.say("sunny");
  const seen = ada.client.entities.get(bea.client.me.id);
  expect(seen).toMatchObject({ portal: "window", x: expect.closeTo(16, 0), y: expect.closeTo(5, 0) });
  expect(ada.seen("cat").map(({ portal }) => portal)).toEqual(["window"]);
  expect([ada.heard, bea.heard]).toEqual([[], ["Bea: sunny"]]);
});
