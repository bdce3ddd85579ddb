export type Vector = readonly [x: number, y: number, z: number];
export type Quaternion = readonly [x: number, y: number, z: number, w: number];

/**
 * A full orientation. With all three 0, the nose points along +x, the left side along +y and the top along +z. They
 * apply in this order: heading from +x towards +y, then pitch with the nose going up, then roll with the left side going up.
 */
export interface Attitude {
  heading: number;
  pitch: number;
  roll: number;
}

/** A rotation about a unit axis, counter-clockwise as seen from the tip of the axis. */
export function about([x, y, z]: Vector, angle: number): Quaternion {
  const sin = Math.sin(angle / 2);
  return [x * sin, y * sin, z * sin, Math.cos(angle / 2)];
}

/** The rotation that applies the second argument, and then the first. */
export function compose([ax, ay, az, aw]: Quaternion, [bx, by, bz, bw]: Quaternion): Quaternion {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

export function rotate([qx, qy, qz, w]: Quaternion, [x, y, z]: Vector): Vector {
  const [tx, ty, tz] = [2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)];
  return [x + w * tx + qy * tz - qz * ty, y + w * ty + qz * tx - qx * tz, z + w * tz + qx * ty - qy * tx];
}

export function quaternionOf({ heading, pitch, roll }: Readonly<Attitude>): Quaternion {
  return compose(compose(about([0, 0, 1], heading), about([0, 1, 0], -pitch)), about([1, 0, 0], roll));
}

/** Converts with sums and differences of half angles, which stay exact when the nose points straight up or down. */
export function attitudeOf([x, y, z, w]: Quaternion): Attitude {
  const sum = Math.atan2(z + x, w - y);
  const difference = Math.atan2(z - x, w + y);
  const pitch = 2 * Math.atan2(Math.hypot(w - y, z + x), Math.hypot(w + y, z - x)) - Math.PI / 2;
  return { heading: wrap(sum + difference), pitch, roll: wrap(sum - difference) };
}

/** The same angle, from -π to π. */
export function wrap(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}
