import { inspect } from "node:util";
import { expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { shop } from "../support/shop-world.ts";

const REFUSED = { code: "refused", message: expect.stringContaining("No cheating.") };
const rowsOf = (sim) => sim.cluster.storage.rows.peekAll();
const bansOf = (sim) => rowsOf(sim).filter(({ key }) => key.startsWith("ban/"));

test("a ban ends a session at a border, holds on every gateway and through crashes, and can be lifted", async () => {
  const sim = simulate(shop(), { workers: 2, gateways: 2 });
  const [ada, bob] = [await sim.connect({ token: "ada" }), await sim.connect({ token: "bob" })];
  const reasons: unknown[] = [];
  bob.onStatus((_, reason) => reasons.push(reason));
  bob.me.move({ x: 1, y: 0 });
  await sim.until(() => bob.me.latest.x > 32.5);
  await sim.settle(sim.admin.ban("bob", "No cheating."));
  expect(sim.entities("hero").map(({ id }) => id)).toEqual([ada.me.id]);
  await sim.advance(0.5);
  expect(reasons).toMatchObject([{ code: "kicked", message: "No cheating." }]);
  for (const _ of [0, 1]) await expect(sim.connect({ token: "bob" })).rejects.toMatchObject(REFUSED);
  sim.crashWorker(0);
  sim.crashGateway(0);
  await expect(sim.connect({ token: "bob", character: { name: "Other" } })).rejects.toMatchObject(REFUSED);
  expect((await sim.settle(sim.admin.exportUser("bob"))).ban).toEqual({ reason: "No cheating.", until: null });

  expect([await sim.settle(sim.admin.unban("bob")), await sim.settle(sim.admin.unban("bob"))]).toEqual([true, false]);
  expect((await sim.connect({ token: "bob" })).me.id).toBe(bob.me.id);
  await sim.until(() => bansOf(sim).length === 0, 125);
  expect(sim.violations).toEqual([]);
});

test("an attempt to store a ban that lands late does not undo unban", async () => {
  const sim = simulate(shop());
  const { storage } = sim.cluster;
  const sent = [];
  storage.senders.add((writer, changes) => writer === "admin" && sent.push(changes));
  await sim.settle(sim.admin.ban("bob"));
  await sim.settle(sim.admin.unban("bob"));
  await sim.advance(30);
  expect(await storage.direct().commit(sent[0])).toEqual([bansOf(sim)[0].key]);
  expect((await sim.connect({ token: "bob" })).status).toBe("connected");
});

test("no login gets past a ban that races it, for a new user or a returning one", async () => {
  const sim = simulate(shop(), { workers: 2, gateways: 2 });
  const codes = new Set<string>();
  for (let ms = 0; ms < 40; ms += 2) {
    const token = `user ${ms}`;
    for (const _ of ["new", "returning"]) {
      const banned = new Promise((resolve) =>
        sim.cluster.timeline.after(ms, () => resolve(sim.admin.ban(token, "No cheating."))),
      );
      const client = await sim.connect({ token }).catch(({ code }) => void codes.add(code));
      await sim.settle(banned);
      await sim.advance(0.2);
      expect([client?.status ?? "closed", sim.entities("hero")], `after ${ms} ms`).toEqual(["closed", []]);
      await sim.settle(sim.admin.unban(token));
      (await sim.connect({ token })).close();
      await sim.advance(0.6);
    }
  }
  expect(codes).toContain("refused");
  expect(sim.violations).toEqual([]);
});

test("a ban that is stored while join runs keeps the user out, and nothing of the user is stored", async () => {
  const join = (user, enter, admin) => admin.ban(user.id, "No cheating.").then(() => enter("hero"));
  const sim = simulate(shop({ join }));
  await expect(sim.connect({ token: "mallory" })).rejects.toMatchObject(REFUSED);
  expect(inspect(rowsOf(sim), { depth: null })).not.toContain("mallory");
});

test("a worker finishes the ban of a process that has died, and deletes a ban that has run out", async () => {
  const sim = simulate(shop(), { gateways: 2 });
  const bob = await sim.connect({ token: "bob" });
  await sim.settle(sim.admin.ban("eve", undefined, { seconds: 5 }));
  await expect(sim.connect({ token: "eve" })).rejects.toThrow("you are banned");
  const dying = sim.cluster.gateways[1]!;
  dying.admin.ban("bob", "No cheating.");
  await sim.until(() => bansOf(sim).length === 2);
  sim.crashGateway(1);
  await sim.advance(5);
  const eve = await sim.connect({ token: "eve" });
  expect(bob.status).toBe("connected");
  await sim.advance(57);
  expect([bob.status, eve.status]).toEqual(["closed", "connected"]);
  await sim.until(() => bansOf(sim).length === 1, 65);
  expect(bansOf(sim).map(({ value }) => value)).toEqual([{ reason: "No cheating.", untilMs: null }]);
});

test("a ban outlasts an erasure, and leaves no id in the store", async () => {
  const sim = simulate(shop());
  await sim.connect({ token: "mallory" });
  await sim.settle(sim.admin.ban("mallory", "No cheating."));
  await sim.settle(sim.admin.eraseUser("mallory"));
  await expect(sim.connect({ token: "mallory" })).rejects.toMatchObject(REFUSED);
  expect(inspect(rowsOf(sim), { depth: null })).not.toContain("mallory");
});

test("a ban outlasts the expiry of a guest", async () => {
  const sim = simulate(shop({ guestExpirySeconds: 2 }, { guests: true }));
  const keys = new Map<string, string>();
  const storage = { getItem: (key) => keys.get(key) ?? null, setItem: (key, value) => void keys.set(key, value) };
  const guest = await sim.connect({ storage });
  await sim.settle(sim.admin.ban(sim.userId(guest), "No cheating."));
  await sim.until(() => !rowsOf(sim).some(({ key }) => key.startsWith("user/")));
  await expect(sim.connect({ storage })).rejects.toMatchObject(REFUSED);
  expect(() => sim.userId(guest)).toThrow("whose character still exists");
});

test("a ban with bad arguments is an error, and stores nothing", async () => {
  const sim = simulate(shop());
  for (const [message, ...given] of [
    ["a user's id must be", ""],
    ["the reason must be text", "bob", { seconds: 5 }],
    ['has no "days"', "bob", "", { days: 1 }],
    ["a ban's seconds must be", "bob", "", { seconds: 0 }],
    ["a ban's seconds must be", "bob", "", { seconds: Number.NaN }],
  ]) {
    await expect(sim.settle(sim.admin.ban(...given))).rejects.toThrow(message);
  }
  expect(bansOf(sim)).toEqual([]);
});
