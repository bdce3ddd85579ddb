import { defineSetup, type Me } from "marchland/server";
import { game } from "./game.ts";
import { box, circle, DEN_GATE, FOREST, HOUSES, heightAt, MARSH, TOWN, WATER_LEVEL } from "./places.ts";

const wood = (name: string, count: number, minHeight: number, maxHeight: number) =>
  ({ name, seed: 1, windSpeed: 0, windDirection: [1, 0, 0], trees: [{ name, count, minHeight, maxHeight }] }) as const;
const greeting = (message: string) => ({ onEnter: "enterMessage", messageRegionProperties: "message", message });

export const setup = defineSetup(game, {
  spaces: {
    frontier: {
      bounds: { minX: -256, minY: -256, maxX: 256, maxY: 256 },
      terrain: heightAt,
      viewRadius: 96,
      features: { water: { height: WATER_LEVEL } },
      walls: HOUSES.flatMap(({ x, y }) =>
        [-2.7, 2.7].flatMap((side) => [box(x + side, y, 0.5, 5.9), box(x, y + side, 5.9, 0.5)]),
      ),
      markers: [
        { name: "square", x: TOWN.x, y: TOWN.y, heading: Math.PI / 2 },
        { name: "gate", x: DEN_GATE.x - 3, y: DEN_GATE.y - 3 },
      ],
      zones: [
        {
          name: "Town",
          shape: circle(TOWN),
          features: { safe: true },
          properties: greeting("You are safe in town. Wolves roam the forest, the marsh and the den."),
        },
        {
          name: "Forest",
          shape: circle(FOREST),
          features: {
            forests: [wood("oak", 55, 7, 12)],
            grass: {
              name: "fern",
              seed: 1,
              plants: [{ name: "fern", count: 1200, minHeight: 0.3, maxHeight: 0.7, color: [0.45, 0.66, 0.3] }],
            },
          },
        },
        {
          name: "Marsh",
          shape: circle(MARSH),
          features: {
            fog: { near: 2, far: 26, color: [0.62, 0.69, 0.64] },
            forests: [wood("willow", 30, 4, 7)],
            grass: {
              name: "reed",
              seed: 2,
              plants: [{ name: "reed", count: 1500, minHeight: 0.7, maxHeight: 1.4, color: [0.55, 0.58, 0.3] }],
            },
          },
        },
      ],
      spawners: [
        { zone: "Forest", type: "wolf", count: 7, respawn: 20 },
        { zone: "Marsh", type: "wolf", count: 7, respawn: 20 },
      ],
      doors: [{ name: "den", shape: circle({ ...DEN_GATE, radius: 1.5 }), to: "den#mouth" }],
    },
    den: {
      instance: ({ id, state }) => (state.party ? `party ${state.party}` : id),
      closeAfterSeconds: 60,
      capacity: 5,
      bounds: { minX: 0, minY: 0, maxX: 28, maxY: 44 },
      walls: [box(9, 30, 18, 1.5), box(19, 18, 18, 1.5), box(7, 9, 2, 2), box(21, 9, 2, 2)],
      features: {
        ambientLight: { color: [0.12, 0.05, 0.45] },
        fog: { near: 7, far: 20, color: [0.05, 0.04, 0.09] },
      },
      markers: [
        { name: "mouth", x: 9, y: 38 },
        { name: "way out", x: 3, y: 38 },
      ],
      doors: [{ name: "way out", shape: circle({ x: 3, y: 38, radius: 1.5 }), to: "frontier#gate" }],
    },
  },
});

/** The type of `me`, for code that several handlers share. */
export type Self<Type extends keyof typeof game.entities> = Me<typeof setup, Type>;

export const tell = (me: Self<"hero">, text: string): void => me.emit("told", { text });
