// A repeater in a child process. It also echoes one message on Node's own channel.
import { childBus } from "../../src/adapters/bus/child.ts";
import { repeater } from "./bus-repeater.ts";

const bus = childBus();
repeater(bus, process.argv[2]!);
bus.send("started", process.argv[2]);
process.once("message", (message) => process.send!(message));
process.channel?.unref();
