// A web shop's webhook, which pays gold for an order exactly once. It is signed as in the Standard Webhooks specification.
import { createHmac, timingSafeEqual } from "node:crypto";
import type { Id } from "marchland";
import type { HttpRoute } from "marchland/server";
import { z } from "zod";
import { tell } from "./common.ts";
import type { game } from "./game.ts";
import { makeGold } from "./ledger.ts";
import { setup } from "./setup.ts";

/** `hero` is the buyer's `client.me.id`, which the page gives to the shop's checkout. */
const Order = z.object({ order: z.string().min(1).max(200), hero: z.string(), gold: z.int().min(1).max(100_000) });
const TOLERANCE_SECONDS = 300;

/** The secret is "whsec_" and then the key in base64. */
export function webhook(secret: string): HttpRoute<typeof game> {
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  if (key.length < 24) throw new Error("the webhook's secret must be at least 24 bytes, in base64");

  return async (request, admin) => {
    const [id, timestamp, signatures] = ["id", "timestamp", "signature"].map((name) =>
      request.headers.get(`webhook-${name}`),
    );
    const digest = createHmac("sha256", key)
      .update(`${id}.${timestamp}.${await request.clone().text()}`)
      .digest("base64");
    const expected = Buffer.from(`v1,${digest}`);
    const matches = (given: Buffer): boolean => given.length === expected.length && timingSafeEqual(given, expected);
    const isFresh = Math.abs(Date.now() / 1000 - Number(timestamp)) < TOLERANCE_SECONDS;
    if (!isFresh || !signatures?.split(" ").some((each) => matches(Buffer.from(each)))) {
      return new Response("The signature is wrong or too old.", { status: 401 });
    }
    const { data, error } = Order.safeParse(await request.json().catch(() => null));
    if (!data) return new Response(z.prettifyError(error), { status: 400 });
    try {
      const once = `order ${data.order}`;
      return Response.json({
        paid: await admin.send(data.hero as Id<"hero">, "purchased", { gold: data.gold }, { once }),
      });
    } catch (failure) {
      // The buyer's browser has named the hero, so it may be anything.
      if (["InputError", "NotFoundError"].includes((failure as Error).name))
        return new Response("That hero was not found.", { status: 404 });
      // The answer is 500 and the shop tries again, which `once` makes safe.
      throw failure;
    }
  };
}

export const purchases = setup.entity("hero", {
  messages: {
    purchased: (me, { gold }) => {
      makeGold(me, gold);
      tell(me, `Your ${gold} gold from the web shop has arrived.`, "loot");
    },
  },
});
