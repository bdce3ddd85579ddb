import { run as runPlaza } from "./plaza.js";

export { contenders, defaults } from "./plaza.js";

export const run = (options) => runPlaza({ ...options, analog: true });
