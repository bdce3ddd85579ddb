import { median } from "../harness/statistics.js";
import { viewRadius } from "./plaza.js";

export const positionTolerance = 0.02;
export const headingTolerance = (2 * Math.PI) / 256;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const turn = (a, b) => Math.abs(Math.atan2(Math.sin(a - b), Math.cos(a - b)));

/**
 * Compares what clients decoded with brute force over the true poses, and throws if they differ.
 * `truth`, `starts` and `planned` hold a pose by name; `views` holds such a table for each client that decodes.
 * A view must have the `nearest` so many of those within `radius`, and nobody beyond that.
 */
export function checkViews({ truth, starts, planned, views }, { nearest = Infinity, radius = viewRadius } = {}) {
  const faults = [];
  let others = 0;
  let worstErrorMetres = 0;
  for (const [viewer, view] of Object.entries(views)) {
    const ranges = Object.values(truth).map((pose) => distance(pose, truth[viewer]));
    const dueWithin = Math.min(radius, ranges.sort((a, b) => a - b)[nearest] ?? Infinity);
    for (const name of new Set([...Object.keys(planned), ...Object.keys(view)])) {
      const seen = view[name];
      const actual = truth[name];
      if (!actual) throw new Error(`the server has no walker called "${name}"`);
      const range = distance(actual, truth[viewer]);
      const fault = (what) => faults.push(`${viewer} ${what} (${range.toFixed(2)} m away)`);
      if (!seen) {
        if (range < dueWithin - positionTolerance) fault(`does not see ${name}`);
        continue;
      }
      const error = Math.hypot(distance(seen, actual), seen.z - actual.z);
      if (range > radius + positionTolerance) fault(`still sees ${name}`);
      else if (!(error <= positionTolerance)) fault(`has ${name} ${error.toFixed(3)} m out of place`);
      else if (!(turn(seen.heading, actual.heading) <= headingTolerance)) fault(`has ${name} facing the wrong way`);
      worstErrorMetres = Math.max(worstErrorMetres, error);
      if (name !== viewer) others++;
    }
  }
  if (faults.length > 0) {
    throw new Error(`views differ from brute force in ${faults.length} places: ${faults.slice(0, 5).join("; ")}`);
  }

  // Views of a world in which nobody moved would match too.
  const routes = Object.entries(planned);
  const driftMetres = median(routes.map(([name, end]) => distance(end, truth[name])));
  const journeyMetres = median(routes.map(([name, end]) => distance(end, starts[name])));
  if (!(driftMetres < journeyMetres / 2)) {
    throw new Error(`walkers ended a median ${driftMetres.toFixed(1)} m from where their inputs lead`);
  }
  const viewsChecked = Object.keys(views).length;
  return { viewsChecked, othersSeen: others / viewsChecked, worstErrorMetres, driftMetres };
}
