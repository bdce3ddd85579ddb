// Each keeps, for every walker, the numbers of the zones that it is in. `tick` gives how many enters and leaves it found.

import Flatbush from "flatbush";
import { boxAround, polygonContains } from "../../dist/geometry/shapes.js";
import { ShapeIndex } from "../../dist/space/zones/shape-index.js";
import { ShapeTracker } from "../../dist/space/zones/tracker.js";

export function marchland(polygons, { count, x, y, fromX, fromY }) {
  const layout = new ShapeIndex(polygons.map((points, number) => ({ shape: { kind: "polygon", points }, number })));
  const trackers = Array.from({ length: count }, (_, i) => new ShapeTracker(layout, x[i], y[i]));
  const inside = Array.from({ length: count }, (_, i) => layout.at(x[i], y[i]).map(({ number }) => number));
  function tick() {
    let events = 0;
    for (let i = 0; i < count; i++) {
      const crossings = trackers[i].step(fromX[i], fromY[i], x[i], y[i]);
      if (crossings === null) continue;
      const zones = inside[i];
      events += crossings.length;
      for (const { item, entering } of crossings) {
        if (entering) zones.push(item.number);
        else {
          zones[zones.indexOf(item.number)] = zones[zones.length - 1];
          zones.pop();
        }
      }
    }
    return events;
  }
  return { inside, tick };
}

export function flatbush(polygons, { count, x, y }) {
  const index = new Flatbush(polygons.length);
  for (const { minX, minY, maxX, maxY } of polygons.map(boxAround)) index.add(minX, minY, maxX, maxY);
  index.finish();
  let [atX, atY] = [0, 0];
  const holds = (number) => polygonContains(polygons[number], atX, atY);
  const zonesOf = (i) => {
    atX = x[i];
    atY = y[i];
    return index.search(atX, atY, atX, atY, holds);
  };
  const inside = Array.from({ length: count }, (_, i) => zonesOf(i));
  function tick() {
    let events = 0;
    for (let i = 0; i < count; i++) {
      const now = zonesOf(i);
      const before = inside[i];
      let changes = 0;
      for (const number of now) if (!before.includes(number)) changes++;
      for (const number of before) if (!now.includes(number)) changes++;
      if (changes > 0) inside[i] = now;
      events += changes;
    }
    return events;
  }
  return { inside, tick };
}
