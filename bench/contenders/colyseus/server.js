import { Room } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";
import { answer } from "../../harness/questions.js";
import { heightAt, side, speed, tickRate, Walker } from "../../walk/plaza.js";
import { readInput } from "../../walk/raw-input.js";
import { refreshViews } from "./interest.js";
import { serve } from "./serve.js";

const ticksPerRefresh = 4;
/** Without views, one patch is encoded for everybody. */
const hasViews = !process.argv.includes("--no-views");

// The narrowest fields that keep a position within 2 cm.
const coordinate = () => t.quantized({ min: 0, max: side, bits: 16 });
const height = t.quantized({ min: 1, max: 7, bits: 8 });
const Pose = schema({ x: coordinate(), y: coordinate(), z: height, heading: t.angle({ bits: 8 }) }, "Pose");
// The name is the map's key, which saves sending both a name and an id whenever a walker comes into view.
const State = schema({ walkers: hasViews ? t.map(Pose).view() : t.map(Pose) }, "State");

/** Exact positions, in plain objects: reading a schema field goes through an accessor and gives the rounded value. */
const bodies = [];

const clamp = (value) => Math.min(side, Math.max(0, value));

function steer(body, bytes) {
  readInput(bytes, body);
  const length = Math.sqrt(body.inputX ** 2 + body.inputY ** 2);
  if (length === 0) return;
  if (length > 1) {
    body.inputX /= length;
    body.inputY /= length;
  }
  body.pose.heading = body.heading = Math.atan2(body.inputY, body.inputX);
}

class Plaza extends Room {
  state = new State();

  onCreate() {
    this.autoDispose = false;
    this.onMessageBytes(0, (client, bytes) => steer(client.userData, bytes));
    this.setFixedTimestep((step) => this.step(step), tickRate);
    // Patches follow each step instead. Done before the timestep is set, this would start a spare clock timer.
    this.patchRate = null;
  }

  onJoin(client, { name }) {
    const { x, y } = new Walker(name);
    const z = heightAt(x, y);
    const pose = new Pose({ x, y, z, heading: 0 });
    this.state.walkers.set(name, pose);
    if (hasViews) client.view = new StateView();
    client.userData = { name, x, y, z, heading: 0, inputX: 0, inputY: 0, pose, view: client.view, seen: [], mark: 0 };
    bodies.push(client.userData);
  }

  step({ dt, tick }) {
    for (const body of bodies) {
      if (body.inputX === 0 && body.inputY === 0) continue;
      body.pose.x = body.x = clamp(body.x + body.inputX * speed * dt);
      body.pose.y = body.y = clamp(body.y + body.inputY * speed * dt);
      body.pose.z = body.z = heightAt(body.x, body.y);
    }
    if (hasViews && tick % ticksPerRefresh === 0) refreshViews(bodies);
    this.broadcastPatch();
  }
}

answer({ poses: () => Object.fromEntries(bodies.map(({ name, x, y, z, heading }) => [name, { x, y, z, heading }])) });
await serve("plaza", Plaza);
