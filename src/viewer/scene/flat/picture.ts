import { DoubleSide, LinearMipmapNearestFilter, OneFactor, ShaderMaterial, TextureLoader, Vector2 } from "three";
import type { Stamp } from "../../../space/map.ts";
import { isServed } from "../../retry.ts";
import { NO_DEPTH } from "../graphics/materials.ts";

const vertexShader = /* glsl */ `
  attribute vec3 texel; // x and y in the picture, and opacity
  attribute vec4 source;
  varying vec3 vTexel;
  flat varying vec4 vSource;

  void main() {
    vTexel = texel;
    vSource = source;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

const fragmentShader = /* glsl */ `
  uniform sampler2D picture;
  uniform vec2 size;
  varying vec3 vTexel;
  flat varying vec4 vSource;

  void main() {
    // Texels stay square and blend only across the one pixel where they meet: crisp at any zoom, with no shimmer.
    vec2 pixel = fwidth(vTexel.xy);
    vec2 joint = floor(vTexel.xy + 0.5);
    vec2 at = joint + clamp((vTexel.xy - joint) / min(pixel, 1.0), -0.5, 0.5);
    // Staying half a texel inside the tile, at the level in use, keeps its neighbours on the sheet from making seams.
    float level = floor(log2(max(pixel.x, 1.0)));
    vec2 inset = min(vec2(0.5 * exp2(level)), vSource.zw * 0.5);
    at = clamp(at, vSource.xy + inset, vSource.xy + vSource.zw - inset);
    gl_FragColor = textureLod(picture, at / size, level) * vTexel.z;
  }
`;

type Source = NonNullable<Stamp["source"]>;

export interface LoadedPicture {
  readonly width: number;
  readonly height: number;
  readonly material: ShaderMaterial;
  /** Whether every pixel of a rectangle of the picture is opaque. */
  isOpaque(source: Source): boolean;
  dispose(): void;
}

function alphasOf(image: HTMLImageElement): Uint8Array {
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true })!;
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  return new Uint8Array(data.length / 4).map((_, i) => data[i * 4 + 3]!);
}

function isFull(alphas: Uint8Array, stride: number, [x, y, width, height]: Source): boolean {
  for (let row = y; row < y + height; row++) {
    for (let column = x; column < x + width; column++) if (alphas[row * stride + column] !== 255) return false;
  }
  return true;
}

/**
 * Gives undefined for a picture that is missing, or in one of the formats that Tiled reads and browsers do not. Rejects
 * only if a later attempt may succeed.
 */
export async function loadPictureIfReadable(url: string): Promise<LoadedPicture | undefined> {
  try {
    return await loadPicture(url);
  } catch {
    return (await isServed(url)) ? loadPicture(url).catch(() => undefined) : undefined;
  }
}

/** Art is not lit, so its colours go from the file to the screen unconverted. */
async function loadPicture(url: string): Promise<LoadedPicture> {
  const texture = await new TextureLoader().loadAsync(url);
  texture.flipY = false;
  // Otherwise filtering would mix in the colour of transparent texels, as a dark fringe.
  texture.premultiplyAlpha = true;
  texture.minFilter = LinearMipmapNearestFilter;
  const { width, height } = texture.image;
  const material = new ShaderMaterial({
    ...NO_DEPTH,
    blendSrc: OneFactor,
    // A flipped tile is a quad seen from behind.
    side: DoubleSide,
    uniforms: { picture: { value: texture }, size: { value: new Vector2(width, height) } },
    vertexShader,
    fragmentShader,
  });
  let alphas: Uint8Array | undefined;
  const opaque = new WeakMap<Source, boolean>();
  return {
    width,
    height,
    material,
    isOpaque(source: Source): boolean {
      alphas ??= alphasOf(texture.image);
      if (!opaque.has(source)) opaque.set(source, isFull(alphas, width, source));
      return opaque.get(source)!;
    },
    dispose(): void {
      texture.dispose();
      material.dispose();
    },
  };
}
