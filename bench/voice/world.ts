import { plazaWith } from "../contenders/marchland/world.ts";

export default plazaWith({ voice: true });
