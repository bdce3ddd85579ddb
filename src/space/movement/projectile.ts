import { checkKeys, checkRange } from "../../base/options.ts";
import { type Movement, movement } from "./movement.ts";

interface ProjectileOptions {
  /** In m/s, along the heading and pitch that the projectile is spawned with. A spawn's `velocity` overrides it. */
  readonly speed: number;
  /** The projectile despawns after it has flown this many metres. Default: 100. */
  readonly range?: number;
  /** In metres. Default: 0. */
  readonly radius?: number;
  /** The downward acceleration in m/s². Default: 0. */
  readonly gravity?: number;
}

/**
 * Ballistic flight, which ends at the first thing that is hit. The entity's `hit` handler then runs, and it despawns.
 */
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
    // Never leave vz at exactly 0: a projectile at rest, at the top of a vertical shot, would be launched again.
    if (gravity) body.vz = body.vz - gravity * dt || -1e-9;
  };
  return { ...movement({ input: {}, radius, step }), shot: { speed, range } };
}
