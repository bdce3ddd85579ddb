import { InputError, quote } from "../../base/errors.ts";

/** The server answers these paths itself, and all that is below them. */
const RESERVED = [
  ...["admin", "assets", "grid", "healthz", "inspector", "metrics"],
  ...["pictures", "policy", "readyz", "scene", "sounds", "viewer"],
];
const METHOD_AND_PATH = /^(GET|POST|PUT|PATCH|DELETE|OPTIONS) (\/|(\/(?!\.\.?(\/|$))[\w.~-]+)+)$/;

export function checkRoutes(routes: unknown): void {
  if (typeof routes !== "object" || routes === null || Array.isArray(routes)) {
    throw new InputError(`routes must be an object such as { "POST /webhook": … }, not ${quote(routes)}`);
  }
  for (const [name, route] of Object.entries(routes)) {
    const where = `the route ${quote(name)}`;
    if (!METHOD_AND_PATH.test(name)) {
      throw new InputError(`${where} must be a method and an exact path, such as "POST /shop/webhook"`);
    }
    const first = name.split("/")[1]!;
    if (first === "" || RESERVED.includes(first)) {
      throw new InputError(`${where} needs another path, because the server itself answers /${first}`);
    }
    if (typeof route !== "function") throw new InputError(`${where} must be a function, not ${quote(route)}`);
  }
}
