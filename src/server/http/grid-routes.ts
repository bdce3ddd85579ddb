import { Hono } from "hono";
import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { RegionInfo } from "../../space/grid/regions.ts";
import type { Regions } from "../admin/registry.ts";

/** Fields are copied by name: a region's properties may hold addresses, and belong to the server. */
function publicRegion(grid: Grid, region: RegionInfo): object {
  const { id, name, uuid, x, y, size, landing, capacity } = region;
  const [units, handle] = [grid.toUnits(region), grid.handleOf(region)?.toString() ?? null];
  return { id, name, uuid, x, y, size, location: [units.x, units.y], handle, landing, capacity };
}

export function numbersIn(text: string, form: string): number[] {
  const numbers = text.split(",").map((part) => (part.trim() === "" ? Number.NaN : Number(part)));
  if (numbers.length === form.split(",").length && numbers.every(Number.isFinite)) return numbers;
  throw new InputError(`${quote(text)} is not ${form}`);
}

/** Null if the space does not name its regions, and nothing was asked. */
function answer(
  grid: Grid,
  { at, range, name, id, handle, near }: Record<string, string>,
): readonly RegionInfo[] | null {
  const one = (region: RegionInfo | null): RegionInfo[] => (region ? [region] : []);
  if (at !== undefined) return one(grid.regionAt(...(numbersIn(at, "x,y") as [number, number])));
  if (name !== undefined) return one(grid.byName(name));
  if (id !== undefined) return one(grid.byId(id));
  if (near !== undefined) return one(grid.byName(near)).flatMap((region) => grid.neighbours(region));
  if (handle !== undefined) {
    if (!/^\d{1,20}$/.test(handle)) throw new InputError(`${quote(handle)} is not a handle`);
    return one(grid.byHandle(BigInt(handle)));
  }
  if (range === undefined) return grid.regions;
  const [minX = 0, minY = 0, maxX = 0, maxY = 0] = numbersIn(range, "minX,minY,maxX,maxY");
  return grid.regionsIn({ minX, minY, maxX, maxY });
}

/** A short query can match 10,000 regions, so the answers get only a limited share of the process's time. */
export function gridRoutes(regions: Pick<Regions, "grid">, firstSpace: string, refused: () => void): Hono {
  const time = new TokenBucket(LIMITS.gridMsPerSecond, 2 * LIMITS.gridMsPerSecond);
  /** Concurrent requests for one space share one read of the store. */
  const reads = new Map<string, Promise<Grid>>();
  return new Hono().get("/grid", async (c) => {
    const query = c.req.query();
    const space = c.req.query("space") ?? firstSpace;
    c.header("Cache-Control", "no-cache");
    try {
      if (!reads.has(space))
        reads.set(
          space,
          regions.grid(space).finally(() => reads.delete(space)),
        );
      const grid = await reads.get(space)!;
      const startMs = performance.now();
      if (time.left(startMs) <= 0) {
        refused();
        return c.json({ error: "too many are asking: try again" }, 503, { "Retry-After": "1" });
      }
      const found = answer(grid, query)?.map((region) => publicRegion(grid, region)) ?? null;
      const response = c.json({ space, unit: grid.unit, regions: found });
      time.spend(performance.now() - startMs, startMs);
      return response;
    } catch (error) {
      if (error instanceof InputError) return c.json({ error: error.message }, 400);
      return c.json({ error: "the store does not answer" }, 503);
    }
  });
}
