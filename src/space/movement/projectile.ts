import { checkKeys, checkRange } from "../../base/options.ts";
import { type Movement, movement } from "./movement.ts";

interface ProjectileOptions {
  /** In m/s, along the heading and pitch that it is spawned with, unless it is given a `velocity`. */
  readonly speed: number;
  /** It despawns when it has flown this many metres: 100 unless given. */
  readonly range?: number;
  /** 0 unless given. */
  readonly radius?: number;
  /** In m/s², downwards: 0 unless given. */
  readonly gravity?: number;
}

/** Free flight, which ends at the first thing in its way. The entity's `hit` handler then runs, and it despawns. */
export function projectile(options: ProjectileOptions): Movement<Record<never, never>> {
  checkKeys(options, ["speed", "range", "radius", "gravity"], "a projectile");
  const { speed, range = 100, radius, gravity = 0 } = options;
  for (const [name, value] of Object.entries({ speed, range, gravity })) {
    checkRange(value, name === "gravity" ? 0 : 0.01, 1e5, `a projectile's ${name}`);
  }
  const step: Movement["step"] = (body, _, { dt }) => {
    body.x += body.vx * dt;
    body.y += body.vy * dt;
    body.z += (body.vz - (gravity * dt) / 2) * dt;
    // At rest, at the top of a shot straight up, it would be launched again.
    if (gravity) body.vz = body.vz - gravity * dt || -1e-9;
  };
  return { ...movement({ input: {}, radius, step }), shot: { speed, range } };
}
