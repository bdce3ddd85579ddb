import { INK, Picture } from "../../examples/town/draw/picture.js";

const [WIDTH, HEIGHT] = [16, 24];
const FACINGS = ["right", "down", "left", "up"];
/** The leg that is forward in each frame of a walk. The first frame is also for standing. */
const STRIDES = [0, 1, 0, -1];
const [BOOT, TROUSERS, BELT, BUCKLE] = ["#54382c", "#4d4a6b", "#74492f", "#ffd45e"];

/** Each ramp has a shade, a base and a highlight. */
const LOOKS = [
  { skin: ["#e0a57e", "#f8cfa5"], hair: ["#6b3f2a", "#8f5a35", "#b67f4a"], shirt: ["#2f5f9e", "#437fc4", "#6fa8e0"] },
  {
    skin: ["#e8b08c", "#fcdcbb"],
    hair: ["#a83e28", "#d4622f", "#f08f4a"],
    shirt: ["#226b66", "#2f9488", "#5cc0a8"],
    isLong: true,
  },
  { skin: ["#7d4b32", "#a36a45"], hair: ["#26202e", "#3b3145", "#5a4d68"], shirt: ["#c78a26", "#f0b73c", "#ffdc7a"] },
  {
    skin: ["#e0a57e", "#f8cfa5"],
    hair: ["#c4913a", "#edc25a", "#fbe596"],
    shirt: ["#5f3f94", "#825cc0", "#a892ec"],
    isLong: true,
  },
  { skin: ["#b97a50", "#dba173"], hair: ["#8d8896", "#c0bcc4", "#eeeaee"], shirt: ["#9e2f38", "#cf4848", "#ef7a66"] },
  {
    skin: ["#96593a", "#bd8155"],
    hair: ["#3a2328", "#56343a", "#7a4c4c"],
    shirt: ["#c25478", "#ec7c9c", "#fbb0c0"],
    isLong: true,
  },
];

function head(picture, { skin, hair, isLong }, facing, top) {
  const lit = (u, v) => hair[Math.hypot(u + 0.3, v + 0.55) < 0.36 ? 2 : u + v > 0.75 ? 0 : 1];
  if (isLong && facing === "down") picture.rect(3, top + 6, 2, 6, hair[0]).rect(11, top + 6, 2, 6, hair[0]);
  if (isLong && facing === "up") picture.oval(8, top + 9, 4.5, 5, (u) => hair[u > 0.4 ? 0 : 1]);
  if (isLong && facing === "right") picture.oval(4.5, top + 9, 2.2, 4, hair[0]);
  picture.oval(8, top + 5, 5.4, 5.2, lit);
  if (facing === "down") {
    picture
      .rect(4, top + 5, 8, 4, skin[1])
      .rect(5, top + 9, 6, 1, skin[1])
      .rect(7, top + 4, 4, 1, skin[0]);
    picture
      .dot(4, top + 5, hair[1])
      .dot(4, top + 8, skin[0])
      .dot(11, top + 8, skin[0]);
    picture
      .rect(5, top + 6, 1, 2, INK)
      .rect(10, top + 6, 1, 2, INK)
      .rect(7, top + 9, 2, 1, skin[0]);
  } else if (facing === "right") {
    picture
      .rect(8, top + 5, 5, 4, skin[1])
      .rect(7, top + 9, 5, 1, skin[1])
      .rect(10, top + 4, 2, 1, skin[0]);
    picture.rect(7, top + 6, 1, 2, skin[0]).rect(11, top + 6, 1, 2, INK);
  }
}

function person(look, facing, stride) {
  const { skin, shirt } = look;
  const picture = new Picture(WIDTH, HEIGHT);
  const top = 2 + Math.abs(stride);
  const leg = (x, length) => picture.rect(x, 18, 2, length, (_, y) => (y < length - 2 ? TROUSERS : BOOT));
  const arm = (x, length, color) =>
    picture.rect(x, top + 11, 2, length, color).rect(x, top + 11 + length, 2, 1, skin[1]);
  const isSideways = facing === "right";
  if (isSideways) for (const side of [-1, 1]) leg(7 + side * stride * 2, 4).dot(9 + side * stride * 2, 21, BOOT);
  else for (const side of [-1, 1]) leg(7 + side * 2, 4 + (side === stride) - (side === -stride));
  picture.rect(5, top + 10, 6, 6, (x, y) => (y === 4 ? BELT : shirt[x === 5 || y === 5 ? 0 : x < 2 ? 2 : 1]));
  if (facing === "down") picture.rect(7, top + 14, 2, 1, BUCKLE);
  if (isSideways) arm(7 - stride * 2, 3, shirt[0]);
  else for (const side of [-1, 1]) arm(7 + side * 4, 3 - side * stride, shirt[side < 0 ? 1 : 0]);
  head(picture, look, facing, top);
  return picture.outline().grounded(8, 21.5, 6, 2.4);
}

function mirrored(picture) {
  const copy = new Picture(WIDTH, HEIGHT);
  const [from, to] = [picture, copy].map(({ data }) => new Uint32Array(data.buffer));
  for (let y = 0; y < HEIGHT; y++) to.set(from.slice(y * WIDTH, (y + 1) * WIDTH).reverse(), y * WIDTH);
  return copy;
}

/** A row for each look, and in it four frames for each facing. */
export function drawPeople() {
  const sheet = new Picture(WIDTH * FACINGS.length * STRIDES.length, HEIGHT * LOOKS.length);
  for (const [row, look] of LOOKS.entries()) {
    const frames = FACINGS.flatMap((facing) =>
      STRIDES.map((stride) =>
        facing === "left" ? mirrored(person(look, "right", stride)) : person(look, facing, stride),
      ),
    );
    for (const [column, frame] of frames.entries()) sheet.draw(frame, column * WIDTH, row * HEIGHT);
  }
  return sheet;
}
