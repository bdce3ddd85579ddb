import * as entities from "./entities.ts";
import { setup } from "./setup.ts";

export default setup.world({
  entities,
  join: (guest, enter) =>
    enter("explorer", { at: { space: "Verdant", room: { x: 0, y: 0 } }, state: { name: guest.name } }),
});
