// Serves the webhook beside a running realm, which it reaches through the admin API. So the realm may have any number of workers.
import { serve } from "@hono/node-server";
import { webhook } from "./webshop.ts";

const {
  WORLD_URL = "http://127.0.0.1:4000",
  WEBHOOK_PORT = "4001",
  WEBHOOK_SECRET,
  MARCHLAND_ADMIN_TOKEN,
} = process.env;
if (!WEBHOOK_SECRET || !MARCHLAND_ADMIN_TOKEN) throw new Error("set WEBHOOK_SECRET and MARCHLAND_ADMIN_TOKEN");

const { fetch: handle } = webhook(WEBHOOK_SECRET, async ({ hero, gold }, once) => {
  const response = await fetch(`${WORLD_URL}/admin/v1/send`, {
    method: "POST",
    headers: { Authorization: `Bearer ${MARCHLAND_ADMIN_TOKEN}` },
    body: JSON.stringify({ target: hero, message: "purchased", payload: { gold }, once }),
  });
  const { sent, error } = (await response.json()) as { sent: boolean; error?: string };
  if (!response.ok) throw new Error(error);
  return sent;
});

serve({ fetch: handle, hostname: "127.0.0.1", port: Number(WEBHOOK_PORT) }, ({ port }) =>
  console.log(`The web shop's webhook: http://127.0.0.1:${port}/webhook`),
);
