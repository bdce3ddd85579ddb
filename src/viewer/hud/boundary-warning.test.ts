import { expect, test } from "vitest";
import { warningOf } from "./boundary-warning.ts";

test.each([
  ["keep-in", 1000, "Space ends at a wall", "3.0 km to the wall", false],
  ["keep-in", 3900, "Turn back: you will bounce off the wall", "100 m to the wall", true],
  ["keep-out", 4500, "A closed area is near", "500 m to its wall", false],
  ["keep-out", 4010, "Keep clear: this area is closed", "10 m to its wall", true],
  ["damage", 3700, "Safe space has an edge", "300 m to the edge", false],
  ["damage", 3990, "Turn back: damage begins at the edge", "10 m to the edge", true],
  ["damage", 4600, "Taking damage: fly back", "600 m to safety", true],
] as const)("a %s sphere of 4 km, at %i m from its centre", (reaction, z, headline, detail, urgent) => {
  const warning = warningOf({ center: [5, 0, 0], radius: 4000, reaction }, { x: 5, y: 0, z });
  expect(warning).toMatchObject({ headline, detail, urgent });
});
