import assert from "node:assert/strict";
import type { Id } from "../../base/ids.ts";
import type { Me } from "../../game/handlers/me.ts";
import type { Scope } from "../../game/handlers/scope.ts";
import type { Invariant } from "../../game/invariants.ts";
import type { RequestHandlers } from "../../game/requests.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { game } from "./game.ts";

type Market = Omit<Scope, "tasks"> & { readonly game: typeof game; readonly tasks: typeof ticketTasks };
/** Only the part of `me` that does not depend on the world's spaces. */
type Part<K extends string> = RequestHandlers<
  Market,
  K,
  Pick<Me<Market, K>, "id" | "state" | "random" | "forward" | "forwardToTask"> & {
    nearest(type: "mule", radius: number): { id: Id<"mule"> } | undefined;
  }
>;

type Holder = { holder: Id<"hero"> | null };

export const ticketTasks = { lookUp: async (holder: Holder): Promise<Holder> => holder };

/** A hero punches its own card, books a ticket with a mule, or has a task of its own or of a mule say whose card it is. */
export const passenger: Part<"hero"> = {
  requests: {
    punch: (me) => ({ punches: ++me.state.punches }),
    book: (me) => me.forward(me.nearest("mule", 8)?.id ?? null, "sell"),
    enquire: (me) => {
      const [mule, holder] = [me.nearest("mule", 8), { holder: me.id }];
      return mule ? me.forward(mule.id, "lookUp", holder) : me.forwardToTask("lookUp", holder);
    },
  },
  answers: { sell: (me, { value }) => void (value?.sold && me.state.tickets++) },
};

export const ticketSeller: Part<"mule"> = {
  requests: {
    sell: (me) => {
      const sold = me.random() < 0.8;
      if (sold) me.state.tickets++;
      return { sold };
    },
    lookUp: (me, holder) => me.forwardToTask("lookUp", holder),
  },
};

export const everyTicketHasABuyer: Invariant<typeof game> = (saved) => {
  let missing = 0;
  for (const { state } of saved.entities("mule")) missing += state.tickets;
  for (const { state } of saved.entities("hero")) missing -= state.tickets;
  for (const { outcome } of saved.requests("sell")) if (outcome?.value?.sold) missing--;
  assert(missing === 0, `${missing} more tickets have been sold than bought`);
};

/** An answer must be for the client that gets it, and what it says must be in the store by then. */
export function checkAnswer({ storage, journal }: Cluster, id: string, answer: Plain): void {
  if (answer.holder && answer.holder !== id)
    journal.violate("requests", `${id} got the answer for ${answer.holder}`, id);
  const { punches, tickets } = (storage.rows.peek(keyOf.entity(id))!.value as EntityRecord).state;
  if (Number(answer.punches ?? 0) > Number(punches) || (answer.sold && tickets === 0)) {
    journal.violate("requests", `${id} got the answer ${JSON.stringify(answer)} before that was stored`, id);
  }
}
