import { LAYOUT } from "./layout.ts";

/**
 * A whole commit as one function, so that no lock is ever held while the server waits for a client. It returns the
 * positions, counted from 1, of the changes whose expectation failed. `sizes` has the length of each new value in
 * `bytes`, or else null. The column `shelf` holds a row's index key, and `tag` holds its version.
 *
 * The first statement locks every key, in key order, which rules out deadlocks. For an absent key it inserts a
 * placeholder with no version. That makes competing commits wait just as a real row would, and it is deleted before
 * anyone can see it.
 *
 * There are no joins, and sequential scans are off, because a plan made while the table was empty stays in use as it
 * grows.
 */
const COMMIT = `
  CREATE FUNCTION marchland_commit(
    keys text[], expects text[], shelves text[], tags text[], starts int[], sizes int[], bytes bytea, doomed text[]
  ) RETURNS int[] LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET lock_timeout = '3s' SET plan_cache_mode = force_generic_plan
  AS $commit$
  DECLARE
    absent text[];
    failed int[];
  BEGIN
    WITH added AS (
      INSERT INTO marchland_rows (key, shelf, value)
      SELECT key, '', '' FROM unnest(keys) key ORDER BY key COLLATE "C"
      ON CONFLICT (key) DO UPDATE SET tag = NULL WHERE false
      RETURNING key
    ) SELECT array_agg(key) INTO absent FROM added;

    -- The limit keeps the answer within a socket's buffer, so that a paused client cannot hold up the unlocking.
    failed := ARRAY(
      SELECT c.place FROM unnest(keys, expects) WITH ORDINALITY c(key, expect, place)
      WHERE c.expect IS DISTINCT FROM (SELECT r.tag FROM marchland_rows r WHERE r.key = c.key)
      LIMIT 5000
    );

    IF cardinality(failed) = 0 THEN
      INSERT INTO marchland_rows (key, shelf, tag, value)
      SELECT c.key, c.shelf, c.tag, substring(bytes FROM c.start + 1 FOR c.size)
      FROM unnest(keys, shelves, tags, starts, sizes) c(key, shelf, tag, start, size) WHERE c.size IS NOT NULL
      ON CONFLICT (key) DO UPDATE SET shelf = excluded.shelf, tag = excluded.tag, value = excluded.value;
      IF cardinality(doomed) > 0 THEN
        DELETE FROM marchland_rows WHERE key = ANY(doomed);
      END IF;
    END IF;
    IF absent IS NOT NULL THEN
      DELETE FROM marchland_rows WHERE key = ANY(absent) AND tag IS NULL;
    END IF;
    RETURN failed;
  END $commit$`;

/** Lets one process at a time set up, until its transaction ends. The number is "march" in ASCII. */
export const LOCK_SET_UP = "SELECT pg_advisory_xact_lock(x'6d61726368'::bigint)";

/** The tables go into the first schema on the search path. */
export const CREATE_TABLES = `
  CREATE TABLE marchland_layout (version int NOT NULL);
  INSERT INTO marchland_layout VALUES (${LAYOUT});
  -- Room on each page lets the usual update, of a value alone, leave both indexes untouched.
  CREATE TABLE marchland_rows (
    key text COLLATE "C" PRIMARY KEY, shelf text COLLATE "C" NOT NULL, tag text, value bytea NOT NULL
  ) WITH (fillfactor = 45);
  CREATE INDEX marchland_rows_by_shelf ON marchland_rows (shelf);
  ${COMMIT}`;

/**
 * Takes every privilege from every role but the owner, if this role may. A new function is open to PUBLIC, and the
 * default privileges of hosted services open each new table to the roles of their web APIs.
 */
export const REVOKE_OTHERS = `
  DO $revoke$ DECLARE
    statement text;
  BEGIN
    FOR statement IN
      SELECT DISTINCT format(
        'REVOKE ALL ON %s FROM %s CASCADE', o.name, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
      )
      FROM (
        SELECT 'TABLE ' || oid::regclass, relowner, relacl FROM pg_class
        WHERE oid IN ('marchland_layout'::regclass, 'marchland_rows'::regclass)
        UNION ALL
        SELECT 'FUNCTION ' || oid::regprocedure, proowner, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc
        WHERE oid = 'marchland_commit'::regproc
      ) o(name, owner, acl), aclexplode(o.acl) a
      WHERE a.grantee <> o.owner AND pg_has_role(o.owner, 'USAGE')
    LOOP
      EXECUTE statement;
    END LOOP;
  END $revoke$`;
