import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { court, KEY } from "../support/court.ts";

const badge = t.optional(t.union("kind", { pin: { text: t.string(40) }, tag: { text: t.string(3) } }));
const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: {
        name: t.string(16),
        nick: t.string(6),
        card: t.record({ title: t.string(12) }),
        badge,
        motto: t.string(4),
      },
      events: { hello: { name: t.string(16) } },
    }),
  },
});

function world(user: { name: string } | null, motto = "") {
  const setup = defineSetup(game, { auth: user ? () => ({ id: "ann", ...user }) : undefined, spaces: { land: {} } });
  const hero = setup.entity("hero", {
    login: (me, { name }) => {
      me.state.name = me.state.nick = name;
      me.emit("hello", { name });
    },
  });
  return simulate(
    setup.world({
      entities: [hero],
      join: ({ name }, enter) =>
        enter("hero", { state: { name, card: { title: `Sir ${name}` }, badge: { kind: "tag", text: name }, motto } }),
    }),
  );
}

test("a name that is longer than its fields is cut to fit them, in join and in login", async () => {
  const user = { name: "Augusta Ada King, Countess of Lovelace" };
  const sim = world(user);
  const first = await sim.connect();
  expect(first.me.state).toMatchObject({ name: "Augusta Ada King", nick: "August", card: { title: "Sir Augusta" } });
  expect(first.me.state.badge).toEqual({ kind: "tag", text: "Aug" });
  user.name = "Grace\u{1F98A} Brewster Murray Hopper";
  const second = await sim.connect();
  await sim.until(() => second.profile(second.me.id)?.name === user.name);
  expect([second.me.state.name, second.me.state.nick]).toEqual(["Grace\u{1F98A} Brewster", "Grace"]);
  expect(sim.counters.handler_errors).toBe(0);
});

test("a guest's name is cut too, and any other text that is too long is still an error", async () => {
  expect((await world(null).connect({ name: "x".repeat(24) })).me.state.name).toBe("x".repeat(16));
  await expect(world({ name: "o" }, "too long").connect()).rejects.toMatchObject({ code: "login_failed" });
});

test.each([
  ["\u202Enimda", "nimda"],
  ["a\u200Bd\u200Dm\u2060i\uFEFFn\u00AD", "admin"],
  ["\u2066a\u2069\u200F\u061Cb\u{E0041}\uFE0F", "ab"],
  ["\u3164 a \u2800\u115F b", "a b"],
  // These need their joiners and selectors.
  ...[
    "\u{1F469}\u{1F3FD}\u200D\u{1F680}",
    "\u2764\uFE0F\u200D\u{1F525}",
    "1\uFE0F\u20E3",
    "\u0639\u0644\u06CC\u200C\u0631\u0636\u0627",
    "\u0DC1\u0DCA\u200D\u0DBB\u0DD3",
    "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
  ].map((name) => [name, name]),
])("the name %j is shown as %j", async (name, shown) => {
  for (const sim of [world(null), world({ name })]) {
    const client = await sim.connect({ name });
    await sim.until(() => client.profile(client.me.id));
    expect([client.me.state.name, client.profile(client.me.id)!.name]).toEqual([shown, shown]);
  }
});

test("a hidden player's profile, and changes to it, reach only those who see the player", async () => {
  const { sim, join, run } = court();
  const ann = await join("ann");
  await run(ann, (me) => {
    me.state.hidden = true;
    me.setProfile({ name: "Moderator" });
  });
  const bob = await join("bob");
  const names = async () => {
    const ask = () => [ann, bob].map((client) => client.profile(ann.me.id)?.name);
    ask();
    await sim.advance(1);
    return ask();
  };
  const portal = sim.cluster.openRaw();
  portal.send(JSON.stringify({ protocol: 2, portalKey: KEY }));
  portal.send(JSON.stringify({ profiles: [ann.me.id] }));
  expect(await names()).toEqual(["Moderator", undefined]);
  expect(portal.received).toContain(JSON.stringify({ profiles: [[ann.me.id, null]] }));

  await run(ann, (me) => (me.state.hidden = false));
  expect(await names()).toEqual(["Moderator", "Moderator"]);
  await run(ann, (me) => (me.state.hidden = true));
  await run(ann, (me) => me.setProfile({ name: "Spy" }));
  expect(await names()).toEqual(["Spy", "Moderator"]);
  await run(bob, (me) => (me.state.lantern = 5));
  expect(await names()).toEqual(["Spy", "Spy"]);
});
