import { join, setup } from "./game.ts";

export default setup.world({ entities: [], join });
