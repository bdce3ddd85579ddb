// Every kind of item. To add one to a running realm, add a line and run `marchland reload`. An item carries its own name and
// icon, so a page that is already open can show the new kind.

export const SLOTS = ["weapon", "armor", "charm", "potion", "trophy"] as const;
export const ICONS = ["sword", "bow", "staff", "armor", "ring", "amulet", "potion", "gem", "pelt", "bone"] as const;
export const RARITIES = ["common", "fine", "rare", "epic"] as const;

export interface ItemKind {
  name: string;
  slot: (typeof SLOTS)[number];
  icon: (typeof ICONS)[number];
  /** The damage that a weapon adds, the percentage that armor absorbs, or the health that a charm adds or a potion restores. */
  power: number;
  /** The shop's price. The shop buys at a third of it. */
  price: number;
  /** Whether the shop sells it. */
  sold?: boolean;
  /** The monsters that can drop it. */
  from?: string[];
}

// biome-ignore format: a table
export const ITEMS: Record<string, ItemKind> = {
  potion: { name: "Potion", slot: "potion", icon: "potion", power: 60, price: 10, sold: true, from: ["slime", "wolf", "spider"] },
  elixir: { name: "Elixir", slot: "potion", icon: "potion", power: 160, price: 36, sold: true, from: ["skeleton", "wraith"] },
  ashBow: { name: "Ash bow", slot: "weapon", icon: "bow", power: 4, price: 30, sold: true, from: ["slime"] },
  runeSword: { name: "Rune sword", slot: "weapon", icon: "sword", power: 9, price: 150, sold: true, from: ["wolf", "spider"] },
  boneStaff: { name: "Bone staff", slot: "weapon", icon: "staff", power: 15, price: 300, from: ["skeleton", "wraith"] },
  dragonBow: { name: "Dragon bow", slot: "weapon", icon: "bow", power: 21, price: 690, sold: true },
  wardenBlade: { name: "Warden's blade", slot: "weapon", icon: "sword", power: 24, price: 600, from: ["warden"] },
  starStaff: { name: "Star staff", slot: "weapon", icon: "staff", power: 34, price: 1200, from: ["golem"] },
  leather: { name: "Leather coat", slot: "armor", icon: "armor", power: 12, price: 45, sold: true, from: ["wolf"] },
  chainMail: { name: "Chain mail", slot: "armor", icon: "armor", power: 25, price: 240, sold: true, from: ["skeleton"] },
  stonePlate: { name: "Stone plate", slot: "armor", icon: "armor", power: 40, price: 1050, from: ["golem"] },
  copperRing: { name: "Copper ring", slot: "charm", icon: "ring", power: 20, price: 60, sold: true, from: ["slime", "spider"] },
  moonAmulet: { name: "Moon amulet", slot: "charm", icon: "amulet", power: 55, price: 330, from: ["wraith"] },
  sunRing: { name: "Sun ring", slot: "charm", icon: "ring", power: 110, price: 900, sold: true },
  slimePearl: { name: "Slime pearl", slot: "trophy", icon: "gem", power: 0, price: 18, from: ["slime"] },
  wolfPelt: { name: "Wolf pelt", slot: "trophy", icon: "pelt", power: 0, price: 42, from: ["wolf"] },
  oldBone: { name: "Old bone", slot: "trophy", icon: "bone", power: 0, price: 75, from: ["skeleton"] },
};
