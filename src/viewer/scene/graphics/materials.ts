import { CustomBlending, OneFactor, ZeroFactor } from "three";

/** The order of drawing. Only terrain, walls, a portal's `clearing` and upright objects write to the depth buffer. */
export const RENDER_ORDER = {
  ground: 0,
  sky: 0.5,
  art: 1,
  water: 2,
  lines: 3,
  doors: 3.05,
  doorFrames: 3.1,
  walls: 3.2,
  clearing: 3.5,
  shadows: 4,
  standing: 5,
  surface: 5.5,
  overhead: 6,
  // What is seen through a portal is drawn over this side's roofs.
  farGround: 7,
  farShadows: 7.2,
  farStanding: 7.4,
  glass: 7.6,
  light: 8,
  fog: 9,
} as const;

/**
 * Material options for flat things. They blend without `transparent`, which would make three.js ignore the render
 * order.
 */
export const NO_DEPTH = { blending: CustomBlending, depthTest: false, depthWrite: false } as const;

/**
 * Material options for a flat thing that hills can hide. The polygon offset stops the ground under it from hiding it.
 */
export const DECAL = {
  ...NO_DEPTH,
  depthTest: true,
  polygonOffset: true,
  polygonOffsetFactor: -2,
  // The canvas stays opaque, or the page behind it would brighten what the haze has hidden.
  blendSrcAlpha: ZeroFactor,
  blendDstAlpha: OneFactor,
} as const;

/** A vertex shader for patterns on the ground. It passes each point, offset by `phase`, as `vAt`. */
export const PATTERN_SHADER = /* glsl */ `
  uniform vec2 phase;
  varying vec2 vAt;

  void main() {
    vAt = position.xz + phase;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

/** Material options for additive blending, with a depth test but no depth writes. */
export const ADDITIVE = {
  blending: CustomBlending,
  blendSrc: OneFactor,
  blendDst: OneFactor,
  blendSrcAlpha: ZeroFactor,
  blendDstAlpha: OneFactor,
  depthWrite: false,
} as const;
