import { fileURLToPath } from "node:url";

export const floor = {
  name: "floor",
  about: "A bare ws server that reads the same inputs and sends each client a prebuilt 400-byte frame each tick.",
  args: () => [fileURLToPath(import.meta.resolve("./server.js"))],
  clientModule: import.meta.resolve("./client.js"),
};
