import type pg from "pg";
import { quote } from "../../base/errors.ts";

interface SearchPath {
  readonly setting: string;
  /** Whether the connection asked for it, and not the role, the database or the server. */
  readonly requested: boolean;
  /** The first schema on the path that exists and that this role may use. */
  readonly current: string | null;
  /** The first schema on the path that has Marchland's tables. */
  readonly found: string | null;
  /** Whether this role owns those tables. */
  readonly owned: boolean | null;
}

/**
 * This reads the catalog itself, since the cache behind `to_regclass` may not yet know of tables that another process
 * has just made.
 */
const SEARCH_PATH = `
  SELECT s.setting, s.source = 'client' AS requested, current_schema() AS current, t.found, t.owned
  FROM pg_settings s LEFT JOIN (
    SELECT n.nspname AS found, pg_get_userbyid(c.relowner) = current_user AS owned
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relname = 'marchland_layout' AND n.nspname = ANY(current_schemas(false))
    ORDER BY array_position(current_schemas(false), n.nspname) LIMIT 1
  ) t ON true
  WHERE s.name = 'search_path'`;

function firstOn(path: string): string {
  const [, quoted, plain = ""] = /^\s*(?:"((?:[^"]|"")*)"|([^\s,]*))/.exec(path)!;
  return quoted?.replaceAll('""', '"') ?? plain.toLowerCase();
}

/**
 * Whether the schema that the connection is meant for has the tables. That is the first schema on the search path,
 * although PostgreSQL passes over one that is missing, and finds tables in any. It throws if the meaning is in doubt.
 */
export async function hasTables(client: pg.ClientBase, expected: string | null): Promise<boolean> {
  const { setting, requested, current, found, owned } = (await client.query<SearchPath>(SEARCH_PATH)).rows[0]!;
  // A schema that was later put on this role's path, or made in its name, does not take its world away.
  const kept = !requested && owned;
  const schema = kept ? found : current;
  const first = firstOn(setting);
  const advice = "Name the schema in the URL, as ?options=-csearch_path%3DNAME";
  if (schema === null || (!kept && first !== "$user" && first !== schema)) {
    throw new Error(`the schema ${quote(first)}, the first on the search_path, is missing or closed to this role`);
  }
  if (expected !== null && expected !== schema) {
    throw new Error(`the URL mentions the schema ${quote(expected)}, but would use ${quote(schema)}. ${advice}`);
  }
  if (!requested && found !== null && found !== schema) {
    throw new Error(
      `the search_path begins with ${quote(schema)}, but leads to another role's world in ${quote(found)}. ${advice}`,
    );
  }
  return found === schema;
}
