import { Group } from "three";
import type { Client } from "../../../client/index.ts";
import { fromCenter } from "../../../geometry/spheres.ts";
import { nearestHarmful } from "../../../space/boundaries/damage.ts";
import type { Scene } from "../../../space/scene.ts";
import { ChaseRig } from "../../cameras/chase-rig.ts";
import { type Beacon, Beacons } from "../../hud/beacons.ts";
import { element } from "../../hud/hud.ts";
import type { Labels } from "../../hud/labels.ts";
import { Ships } from "../entities/ships.ts";
import { disposeTree } from "../graphics/dispose.ts";
import type { Lighting } from "../lights.ts";
import type { SpaceRenderer } from "../space-renderer.ts";
import type { Stage } from "../stage.ts";
import { BoundaryWalls } from "./boundary-walls.ts";
import { DoorSpheres } from "./door-spheres.ts";
import { Dust } from "./dust.ts";
import { starField } from "./stars.ts";

// Together these make a level light of 1, so that the sky is not tinted.
const STARLIGHT: Lighting = {
  ambientLight: { color: [0.36, 0.4, 0.52] },
  directionalLight: { direction: [0.35, 0.6, -0.72], diffuse: [0.92, 0.86, 0.72], specular: [0, 0, 0] },
};
const MAX_DOOR_BEACONS = 3;

/** Renders a 3D space: ships among stars, seen from behind the player's ship. */
export class FlightRenderer implements SpaceRenderer {
  readonly regions = null;
  readonly lighting = STARLIGHT;
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #throttle: () => number;
  /** The children of this group use world axes, and are positioned relative to the player. */
  readonly #around = new Group();
  readonly #rig: ChaseRig;
  readonly #dust = new Dust(this.#around);
  readonly #spheres = new DoorSpheres(this.#around);
  readonly #beacons = new Beacons(element("beacons"));
  readonly #ships: Ships;
  readonly #walls: BoundaryWalls;
  #doors: Scene["sphericalDoors"] = [];

  constructor(stage: Stage, client: Client, throttle: () => number) {
    this.#stage = stage;
    this.#client = client;
    this.#throttle = throttle;
    this.#rig = new ChaseRig(() => client.me);
    this.#ships = new Ships(this.#around, client);
    this.#walls = new BoundaryWalls(stage, client);
    this.#around.matrixAutoUpdate = false;
    this.#around.matrix.set(1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1);
    stage.scene.add(this.#around.add(starField()));
    stage.rig = this.#rig;
  }

  get speed(): number {
    return this.#rig.speedometer.speed;
  }

  leave(): void {
    this.#doors = [];
  }

  async enter(signal: AbortSignal): Promise<void> {
    const scene = await this.#client.scene();
    signal.throwIfAborted();
    this.#doors = scene.sphericalDoors;
  }

  update(seconds: number, _ease: number, labels: Labels): void {
    const { me } = this.#client;
    this.#doors = [...this.#doors].sort((a, b) => fromCenter(a, me) - a.radius - (fromCenter(b, me) - b.radius));
    this.#dust.update(me, this.#rig.speedometer.velocity);
    this.#ships.update(seconds, this.#throttle(), labels);
    this.#walls.update();
    this.#spheres.update(this.#doors, me);
    this.#beacons.show(this.#places(), me, this.#stage.camera);
  }

  dispose(): void {
    disposeTree(this.#around);
    this.#walls.dispose();
    this.#beacons.dispose();
  }

  /** The beacons: the nearest door at any distance, other doors in view, and the way back inside a damage boundary. */
  #places(): Beacon[] {
    const { me, space, boundaries } = this.#client;
    const places = this.#doors
      .slice(0, MAX_DOOR_BEACONS)
      .map((door): Beacon => {
        const metres = Math.max(0, fromCenter(door, me) - door.radius);
        return { kind: "door", name: door.name || "door", center: door.center, metres, lift: door.radius };
      })
      .filter(({ metres }, rank) => rank === 0 || metres < space.viewRadius);
    const harmful = nearestHarmful(boundaries, me.latest);
    const metres = harmful ? fromCenter(harmful, me.latest) - harmful.radius : 0;
    if (harmful && metres > 0) places.push({ kind: "safety", name: "safety", center: harmful.center, metres, lift: 0 });
    return places;
  }
}
