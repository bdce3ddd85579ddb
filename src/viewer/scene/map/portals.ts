import { BoxGeometry, Group, type Material, Mesh, MeshBasicMaterial, MeshLambertMaterial } from "three";
import type { Client } from "../../../client/index.ts";
import { localTo } from "../../../space/portals/geometry.ts";
import type { Opening } from "../../../space/scene.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import type { Stage } from "../stage.ts";
import { PortalCone } from "./portal-cone.ts";

const MAX_SHOWN = 8;
const FADE_PER_SECOND = 12;
const BEAM = 0.16;
const HEIGHT = 2.1;
const SILL = 0.5;

interface Shown {
  readonly group: Group;
  readonly cone: PortalCone;
}

/** Draws the nearest portals of a space: the window or doorway of each, and the ground that is seen through it. */
export class Portals {
  readonly #stage: Stage;
  readonly #portals: readonly Opening[];
  readonly #shown = new Map<Opening, Shown>();
  readonly #box = new BoxGeometry();
  readonly #wood = new MeshLambertMaterial({ color: "#f3e6c8" });
  readonly #glass = new MeshBasicMaterial({ ...DECAL, color: "#9fd8f7", opacity: 0.55 });
  readonly #glow = new MeshBasicMaterial({ ...DECAL, color: "#ffd45e", opacity: 0.7 });

  constructor(stage: Stage, portals: readonly Opening[]) {
    this.#stage = stage;
    this.#portals = portals;
  }

  update({ me, space }: Client, seconds: number): void {
    const distance = ({ x, y }: Opening): number => Math.hypot(x - me.x, y - me.y);
    const near = this.#portals
      .filter((portal) => distance(portal) < space.viewRadius + portal.radius)
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, MAX_SHOWN);
    for (const portal of this.#shown.keys()) if (!near.includes(portal)) this.#hide(portal);
    const { viewAngle, groundZ } = this.#stage;
    const atEyeLevel = viewAngle.atEyeLevel ?? false;
    for (const portal of near) {
      const { group, cone } = this.#shown.get(portal) ?? this.#show(portal, space.viewRadius);
      group.position.set(portal.x, atEyeLevel ? portal.z : groundZ, portal.y);
      cone.update(localTo(portal, me), atEyeLevel, 1 - Math.exp(-FADE_PER_SECOND * seconds));
    }
  }

  dispose(): void {
    for (const portal of this.#shown.keys()) this.#hide(portal);
    for (const part of [this.#box, this.#wood, this.#glass, this.#glow]) part.dispose();
  }

  #show(portal: Opening, viewRadius: number): Shown {
    const cone = new PortalCone(portal, viewRadius);
    const group = new Group().add(cone.object).rotateY(-portal.heading);
    if (portal.opening !== null) group.add(...this.#frame(portal.opening, portal.door));
    this.#stage.world.add(group);
    this.#shown.set(portal, { group, cone });
    return { group, cone };
  }

  #hide(portal: Opening): void {
    const { group, cone } = this.#shown.get(portal)!;
    group.removeFromParent();
    cone.dispose();
    this.#shown.delete(portal);
  }

  #frame(width: number, door: boolean): Mesh[] {
    const piece = (
      material: Material,
      left: number,
      across: number,
      bottom: number,
      top: number,
      depth = BEAM,
    ): Mesh => {
      const mesh = new Mesh(this.#box, material);
      mesh.position.set(0, (bottom + top) / 2, left);
      mesh.scale.set(depth, top - bottom, across);
      mesh.renderOrder = material === this.#wood ? RENDER_ORDER.farStanding : RENDER_ORDER.glass;
      return mesh;
    };
    const outer = width + 2 * BEAM;
    const surround = [
      ...[-1, 1].map((side) => piece(this.#wood, (side * (width + BEAM)) / 2, BEAM, 0, HEIGHT)),
      piece(this.#wood, 0, outer, HEIGHT, HEIGHT + BEAM / 2),
    ];
    if (door) return [...surround, piece(this.#glow, 0, width, 0, 0.02)];
    return [
      ...surround,
      piece(this.#wood, 0, outer, 0, SILL / 2, BEAM * 1.5),
      ...[-1, 1].map((side) => piece(this.#wood, (side * width) / 6, BEAM / 2, 0, HEIGHT, BEAM / 2)),
      piece(this.#glass, 0, width, SILL / 2, HEIGHT, 0.01),
    ];
  }
}
