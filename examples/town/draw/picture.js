/** Pixels along a tile's side. */
export const TILE = 16;
export const INK = "#3d2b2e";
export const SHADOW = "#23284a48";

/** A number in [0, 1) that depends only on its whole-number arguments, so every run draws the same town. */
export function chance(...keys) {
  let hash = 0x6d617263;
  for (const key of keys) {
    hash = Math.imul(hash ^ key, 0x9e3779b1);
    hash = Math.imul(hash ^ (hash >>> 15), 0x7feb352d);
    hash ^= hash >>> 13;
  }
  return (hash >>> 0) / 2 ** 32;
}

/** The item that lies `share` of the way along a list, such as a ramp of colours from dark to light. */
export const along = (items, share) => items[Math.max(0, Math.min(items.length - 1, Math.floor(share * items.length)))];

export const lerp = (from, to, share) => from + (to - from) * share;

/** Smooth noise in [0, 1), with features about one unit wide. */
export function noise(x, y, seed) {
  const [i, j] = [Math.floor(x), Math.floor(y)];
  const ease = (t) => t * t * (3 - 2 * t);
  const row = (k) => lerp(chance(i, k, seed), chance(i + 1, k, seed), ease(x - i));
  return lerp(row(j), row(j + 1), ease(y - j));
}

/** Colours are "#rrggbb" or "#rrggbbaa". Wherever a shape takes one, it also takes a function that gives one or none. */
export class Picture {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.data = new Uint8ClampedArray(width * height * 4);
  }

  static ofTiles(columns, rows) {
    return new Picture(columns * TILE, rows * TILE);
  }

  #has(x, y) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  #blend(x, y, [red, green, blue, alpha = 255]) {
    if (!this.#has(x, y) || alpha === 0) return;
    const at = (y * this.width + x) * 4;
    const total = alpha + this.data[at + 3] * (1 - alpha / 255);
    for (const [i, value] of [red, green, blue].entries()) {
      this.data[at + i] = lerp(this.data[at + i], value, alpha / total);
    }
    this.data[at + 3] = total;
  }

  alpha(x, y) {
    return this.#has(x, y) ? this.data[(y * this.width + x) * 4 + 3] : 0;
  }

  dot(x, y, color) {
    if (color) this.#blend(Math.floor(x), Math.floor(y), Buffer.from(color.slice(1), "hex"));
    return this;
  }

  /** A colour function is given the pixel's place within the rectangle. */
  rect(x, y, width, height, color) {
    for (let j = 0; j < height; j++) {
      for (let i = 0; i < width; i++) this.dot(x + i, y + j, typeof color === "function" ? color(i, j) : color);
    }
    return this;
  }

  fill(color) {
    return this.rect(0, 0, this.width, this.height, color);
  }

  /** A colour function is given the pixel's place from -1 to 1 across the oval, then its place in the picture. */
  oval(x, y, radiusX, radiusY, color) {
    const [left, top] = [Math.floor(x - radiusX), Math.floor(y - radiusY)];
    return this.rect(left, top, radiusX * 2 + 1, radiusY * 2 + 1, (i, j) => {
      const [u, v] = [(left + i + 0.5 - x) / radiusX, (top + j + 0.5 - y) / radiusY];
      if (u * u + v * v > 1) return null;
      return typeof color === "function" ? color(u, v, left + i, top + j) : color;
    });
  }

  line(fromX, fromY, toX, toY, color) {
    const steps = Math.ceil(Math.max(Math.abs(toX - fromX), Math.abs(toY - fromY), 1));
    for (let i = 0; i <= steps; i++) {
      this.dot(lerp(fromX, toX, i / steps) + 0.5, lerp(fromY, toY, i / steps) + 0.5, color);
    }
    return this;
  }

  /** Rings everything opaque with a line one pixel wide. */
  outline(color = INK) {
    const solid = (x, y) => this.alpha(x, y) === 255;
    const edge = (x, y) => !solid(x, y) && (solid(x - 1, y) || solid(x + 1, y) || solid(x, y - 1) || solid(x, y + 1));
    return this.draw(new Picture(this.width, this.height).fill((x, y) => edge(x, y) && color));
  }

  draw(other, left = 0, top = 0) {
    for (let y = 0; y < other.height; y++) {
      for (let x = 0; x < other.width; x++) {
        const at = (y * other.width + x) * 4;
        this.#blend(left + x, top + y, other.data.subarray(at, at + 4));
      }
    }
    return this;
  }

  /** This picture, standing on an oval shadow. */
  grounded(x, y, radiusX, radiusY) {
    return new Picture(this.width, this.height).oval(x, y, radiusX, radiusY, SHADOW).draw(this);
  }
}

/**
 * Something to put on the map. `plan` has a string for each row of tiles and a letter for each tile:
 * `#` is a wall, `^` is drawn over the people, and `.` lies under their feet.
 */
export function sprite(plan, paint) {
  const blank = Picture.ofTiles(plan[0].length, plan.length);
  return { plan, picture: paint(blank) };
}

export const WOOD = ["#54382c", "#74492f", "#966239", "#b67f4a", "#d3a266"];
export const STONE = ["#625c6b", "#837c86", "#a39b9c", "#c0b8ae", "#ded6c5"];
export const WATER = ["#3f87b5", "#4a9ac2", "#62b3cf", "#8fd3dc", "#e0f6ee"];
export const LEAF = ["#27523f", "#346b42", "#478545", "#64a24b", "#8dc05a", "#b7d870"];
export const PETALS = ["#fff6e3", "#ffd45e", "#f58ba5", "#e8564f", "#a892ec"];

/** Courses of blocks, each lit along its top. */
export function masonry(ramp, width = 8, height = 4) {
  return (x, y) => {
    const row = Math.floor(y / height);
    const shifted = x + (row % 2) * (width / 2);
    if (y % height === height - 1 || shifted % width === 0) return ramp[1];
    const light = chance(Math.floor(shifted / width), row, 5) > 0.45;
    return ramp[2 + Number(light) + Number(y % height === 0)];
  };
}
