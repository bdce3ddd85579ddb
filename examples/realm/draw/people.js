// A sheet has five square frames in a row: four of a walk, and one of an attack. People have a row for each view.
import { along, INK, Picture, WOOD } from "../../town/draw/picture.js";

export const STEEL = ["#565d78", "#8791a8", "#b9c3d0", "#eef4f4"];
export const GOLD = ["#a8682a", "#dd9f35", "#f7cd55", "#fff2ac"];
export const RED = ["#7d2635", "#b5383f", "#de5a4c", "#f58d6c"];
export const BLUE = ["#2c3f80", "#3c62b5", "#568fdc", "#8cc2f2"];
export const GREEN = ["#25543f", "#357a48", "#56a552", "#92cf6c"];
export const VIOLET = ["#42246e", "#6537a3", "#8f57d1", "#c18ff2"];
export const BONE = ["#8f8778", "#c4baa2", "#e6ddc4", "#fffaea"];
export const LEATHER = WOOD.slice(0, 4);
const FAIR = ["#c9866a", "#eab08a", "#f8cfa6", "#f8cfa6"];
const TAN = ["#8a543c", "#b0744e", "#cb9263", "#cb9263"];

/** The colours of a ball that is lit from the top left. */
export const lit = (ramp) => (u, v) => along(ramp, 0.56 - u * 0.2 - v * 0.26);

export function sheet(size, views, paint) {
  const picture = new Picture(size * 5, size * views.length);
  for (const [row, view] of views.entries()) {
    for (let frame = 0; frame < 5; frame++) {
      const pose = { view, step: [0, 1, 0, -1, 0][frame], attacks: frame === 4, frame };
      picture.draw(paint(new Picture(size, size), pose).outline(), frame * size, row * size);
    }
  }
  return picture;
}

/** Each is drawn over a head whose centre is at (16, y). */
const HATS = {
  helmet(picture, y, view, cloth) {
    const open = (u, v) => view !== "up" && v > -0.15 && (view === "side" ? u > -0.1 : Math.abs(u) < 0.62);
    picture.oval(view === "side" ? 14 : 16, y - 7, view === "side" ? 4 : 2, 2.6, lit(cloth));
    picture.oval(16, y - 0.5, 6.6, 5.8, (u, v) => !open(u, v) && lit(STEEL)(u, v));
    picture.rect(10, y - 2, 12, 1, GOLD[2]);
  },
  pointed(picture, y, _view, cloth) {
    picture.oval(16, y - 3, 9, 2.4, lit(cloth));
    for (let i = 0; i < 8; i++) {
      const width = 10 - i;
      picture.rect(11 + i / 2 - (i * i) / 20, y - 4 - i, width, 1, (x) => (i ? cloth[x < width - 3 ? 2 : 1] : GOLD[2]));
    }
  },
  hood(picture, y, view, cloth) {
    const open = (u, v) => view !== "up" && Math.hypot(u - (view === "side" ? 0.45 : 0), (v - 0.35) * 1.1) < 0.68;
    picture.oval(16, y - 0.5, 7, 6.2, (u, v) => !open(u, v) && lit(cloth)(u, v));
    picture.line(12, y - 5, 9, y - 9, RED[2]).line(13, y - 5, 10, y - 9, RED[3]);
  },
  straw(picture, y) {
    picture.oval(16, y - 3, 9, 2.4, lit(GOLD)).oval(16, y - 5, 5, 3, lit(GOLD));
    picture.rect(11, y - 4, 10, 1, RED[1]);
  },
  top(picture, y) {
    picture.rect(9, y - 4, 14, 2, "#47415c").rect(12, y - 10, 8, 6, (x) => (x < 3 ? "#625b7d" : "#47415c"));
    picture.rect(12, y - 5, 8, 1, GOLD[2]);
  },
  crown(picture, y) {
    picture
      .rect(11, y - 8, 10, 5, (x, j) => (j > 1 || x % 3 === 0) && GOLD[j > 3 ? 1 : 2])
      .rect(15, y - 6, 2, 2, RED[2]);
  },
};

/** Each is held at (x, y), and points along (dx, dy). */
const WEAPONS = {
  sword(picture, x, y, dx, dy) {
    picture.line(x, y, x + dx * 9, y + dy * 9, STEEL[3]);
    picture.line(x - dy, y + dx, x + dx * 8 - dy, y + dy * 8 + dx, STEEL[1]);
    picture.line(x + dx + dy, y + dy - dx, x + dx - dy * 2, y + dy + dx * 2, GOLD[2]);
  },
  staff(picture, x, y, dx, dy) {
    picture.line(x - dx * 5, y - dy * 5, x + dx * 6, y + dy * 6, WOOD[3]);
    picture.oval(x + dx * 7 + 0.5, y + dy * 7 + 0.5, 2.2, 2.2, lit(["#3f9fd0", "#7fe3ff", "#e6fdff"]));
  },
  bow(picture, x, y) {
    for (let i = -6; i <= 6; i++) picture.dot(x + 3 - (i * i) / 12, y + i - 2, WOOD[4]).dot(x, y + i - 2, "#fff6e3b0");
  },
};

export function person({ cloth, skin = FAIR, hair = WOOD[1], eyes = INK, hat, weapon, robe = false }) {
  return sheet(32, ["down", "side", "up"], (picture, { view, step, attacks }) => {
    const [side, y] = [view === "side", 13 - Math.abs(step) + Number(attacks)];
    const hand = side ? [attacks ? 21 : 19 + step, y + 10] : [22, y + 10 - step - (attacks ? 3 : 0)];
    const arm = () => WEAPONS[weapon]?.(picture, ...hand, ...(attacks && side ? [1, 0] : side ? [0.5, -0.9] : [0, -1]));
    if (view === "up") arm();
    for (const foot of [-1, 1]) {
      const [x, lift] = side ? [15 + foot * step * 3, 0] : [14.5 + foot * 2.5, foot === step ? 2 : 0];
      picture.rect(x, 25, 3, 4 - lift, (_x, j) => (j < 2 - lift ? cloth[0] : WOOD[1]));
    }
    for (let j = 0; j < (robe ? 10 : 8); j++) {
      const reach = (side ? 3 : 4) + Number(j > 4) + Number(robe && j > 7);
      const tone = (x) => (j === 5 ? GOLD[1] : cloth[x < 2 ? 3 : x < reach * 2 - 2 ? 2 : 1]);
      picture.rect(16 - reach, y + 5 + j, reach * 2, 1, tone);
    }
    if (!side) picture.rect(10, y + 6, 2, 4 + step, cloth[1]).rect(10, y + 10 + step, 2, 2, skin[1]);
    picture.line(side ? 16 : 20, y + 7, hand[0] - 1, hand[1], cloth[0]);
    picture.oval(16, y, 6, 5.4, (u, v) => {
      const hairy = view === "up" || v < -0.4 || (side ? u < -0.25 : Math.abs(u) > 0.8);
      return hairy && hair ? hair : lit(skin)(u, v);
    });
    HATS[hat]?.(picture, y, view, cloth);
    for (const x of { down: [13, 18], side: [19], up: [] }[view]) picture.rect(x, y, hair ? 1 : 2, 2, eyes);
    if (!hair && view !== "up") picture.rect(side ? 17 : 13, y + 4, 6 - side * 2, 1, (x) => x % 2 && INK);
    if (view !== "up") arm();
    return picture.rect(hand[0] - 1, hand[1], 2, 2, skin[1]);
  });
}

export const people = {
  knight: person({ cloth: RED, hat: "helmet", weapon: "sword" }),
  mage: person({ cloth: BLUE, hat: "pointed", weapon: "staff", robe: true, hair: "#e58a3c" }),
  ranger: person({ cloth: GREEN, hat: "hood", weapon: "bow", skin: TAN }),
  shopkeeper: person({ cloth: LEATHER, hat: "straw" }),
  auctioneer: person({ cloth: GOLD, hat: "top", skin: TAN, hair: "#d9d4cc" }),
  dungeonKeeper: person({ cloth: VIOLET, hat: "hood", weapon: "staff", robe: true }),
  skeleton: person({ cloth: STEEL, skin: BONE, hair: null, weapon: "sword" }),
  warden: person({ cloth: VIOLET, skin: BONE, hair: null, eyes: RED[2], hat: "crown", weapon: "staff", robe: true }),
};
