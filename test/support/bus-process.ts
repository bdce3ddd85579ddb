// A repeater in a child process. It also echoes one message on Node's own channel, and sleeps as a worker does if told to.
import { childBus } from "../../src/bus/child.ts";
import { repeater } from "./bus-repeater.ts";

const bus = childBus();
repeater(bus, process.argv[2]!);
const sleep = (): void => void bus.sleep(20, sleep);
bus.listen("sleep", (who) => who === process.argv[2] && sleep());
bus.send("started", process.argv[2]);
process.once("message", (message) => process.send!(message));
process.channel?.unref();
