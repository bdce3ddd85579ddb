// Preloaded into a Marchland server, so that the runner can ask what it holds.

import { liveHeapMiB } from "./heap.js";
import { answer } from "./questions.js";

answer({ liveHeapMiB });
