// The soak's load generator: real clients that walk, and now and then leave, vanish, stall or lose their connection.

import { WebSocket } from "ws";
import { seededRandom } from "../../dist/base/random.js";
import { socketUrl } from "../../dist/base/urls.js";
import { startClient } from "../../dist/client/client.js";
import { adapt, platformWith } from "../../dist/client/connection/socket.js";
import { answer } from "../harness/questions.js";
import { nameOf, side } from "../walk/plaza.js";

const random = seededRandom(1);
const turnMs = 250;
/** Between one client's mishaps, on average. */
const calmSeconds = 30;
/** The longer stalls outlast the server's patience, and the shorter do not. */
const longestStallSeconds = 20;

const counts = { joins: 0, leaves: 0, vanishings: 0, stalls: 0, breaks: 0, resumes: 0, failures: 0 };
const guests = [];
const present = new Set();
let address;
let timer;

class Guest {
  #keys = new Map();
  #client = null;
  #socket;
  #goal = null;
  #stalledUntilMs = 0;

  constructor(name) {
    this.name = name;
  }

  async join() {
    present.add(this);
    const storage = {
      getItem: (key) => this.#keys.get(key) ?? null,
      setItem: (key, text) => this.#keys.set(key, text),
    };
    const platform = platformWith((url, events) => {
      this.#socket = new WebSocket(url, { perMessageDeflate: false });
      return adapt(this.#socket, events);
    });
    try {
      this.#client = await startClient(null, [address], { name: this.name, storage }, platform);
    } catch (error) {
      this.#fail(error);
      return;
    }
    counts.joins++;
    this.#goal = null;
    this.#client.onStatus((status, reason) => {
      if (status === "connected") counts.resumes++;
      else if (status === "closed" && reason?.code !== "left") this.#fail(reason);
    });
    if (!timer) this.leave();
  }

  turn(nowMs) {
    if (this.#client?.status !== "connected" || nowMs < this.#stalledUntilMs) return;
    this.#socket.resume();
    if (random() < turnMs / 1000 / calmSeconds) this.#suffer(nowMs);
    else this.#steer();
  }

  leave() {
    if (!this.#client) return;
    this.#socket.resume();
    this.#client.close();
    this.#gone();
  }

  #suffer(nowMs) {
    const mishap = ["leaves", "vanishings", "stalls", "breaks"][Math.floor(random() * 4)];
    counts[mishap]++;
    if (mishap === "vanishings" || mishap === "breaks") this.#socket.terminate();
    if (mishap === "vanishings" || mishap === "leaves") this.leave();
    if (mishap !== "stalls") return;
    this.#socket.pause();
    this.#stalledUntilMs = nowMs + random() * longestStallSeconds * 1000;
  }

  #steer() {
    const { me } = this.#client;
    const left = this.#goal && { x: this.#goal.x - me.latest.x, y: this.#goal.y - me.latest.y };
    if (left && left.x * this.#goal.course.x + left.y * this.#goal.course.y > 0) return;
    const [x, y] = [random(), random()].map((share) => 5 + share * (side - 10));
    const heading = Math.atan2(y - me.latest.y, x - me.latest.x);
    this.#goal = { x, y, course: { x: Math.cos(heading), y: Math.sin(heading) } };
    me.move(this.#goal.course);
  }

  #fail(reason) {
    counts.failures++;
    console.error(`${this.name}: ${reason?.message}`);
    this.#gone();
  }

  #gone() {
    this.#client = null;
    if (present.delete(this)) guests.push(this);
  }
}

answer({
  /** Twice as many guests take turns, so that the store, whose pages count as resident, stops growing. */
  async start({ url, clients }) {
    address = socketUrl(url);
    for (let index = 0; index < 2 * clients; index++) guests.push(new Guest(nameOf(index)));
    const refill = () => Promise.all(guests.splice(0, clients - present.size).map((guest) => guest.join()));
    timer = setInterval(() => {
      for (const guest of present) guest.turn(performance.now());
      void refill();
    }, turnMs);
    await refill();
  },

  counts: () => counts,

  leave() {
    clearInterval(timer);
    timer = null;
    for (const guest of present) guest.leave();
  },
});
