export { type PaintedScene, type PaintOptions, paintScene } from "./paint-scene.ts";
