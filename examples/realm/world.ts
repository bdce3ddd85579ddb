import { adventurer, merchant } from "./bots.ts";
import { join } from "./characters.ts";
import { cheat } from "./cheat.ts";
import * as entities from "./features.ts";
import { invariants } from "./ledger.ts";
import { populate } from "./populate.ts";
import { setup } from "./setup.ts";
import { MAX_CHARACTERS } from "./tables.ts";
import { webhook } from "./webshop.ts";

const { WEBHOOK_SECRET } = process.env;

export default setup.world({
  name: "realm",
  page: "dist",
  routes: WEBHOOK_SECRET ? { "POST /webhook": webhook(WEBHOOK_SECRET) } : {},
  characters: { max: MAX_CHARACTERS },
  entities,
  join,
  populate,
  startServices: { schedule: ["golem"] },
  invariants,
  bots: { merchant, adventurer, cheat },
});
