import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ask } from "../../harness/questions.js";
import { decodeOneIn } from "../../walk/plaza.js";

const { dependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

export const colyseus = {
  name: "colyseus",
  about:
    `Colyseus ${dependencies["@colyseus/core"]} on its ws transport, without pings or a store: one room, a StateView ` +
    "for each client kept by a uniform grid every fourth tick, 16-bit positions, 8-bit headings and raw-byte inputs. " +
    `All clients use its SDK; one in ${decodeOneIn} decodes the patches and has its view checked.`,
  args: () => [fileURLToPath(import.meta.resolve("./server.js"))],
  clientModule: import.meta.resolve("./client.js"),
  truth: (server) => ask(server, "poses"),
};
