import { setTimeout as sleep } from "node:timers/promises";
import type { Context, MiddlewareHandler } from "hono";
import { isId } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { Store } from "../../ports/store.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import type { UserRecord } from "../../protocol/rows/users.ts";
import { SIGNATURE_HEADER, type Signer, signatureOf } from "../../protocol/wire/signed-urls.ts";
import type { SpaceMap } from "../../space/map.ts";
import { isPublicSpace, mayFetchMap } from "../../space/zones/map-access.ts";
import { hash } from "../host.ts";
import { soundsOf, soundUrlOf } from "../load/sounds.ts";
import { migratedStore } from "../migrate/migrated-store.ts";
import { readLargeFields } from "../read-entity.ts";
import { bearerOf, isAdmin, isSameSecret } from "./access.ts";

/** A client sees its new space before the handoff is committed. These are the waits for the store to catch up. */
const ARRIVAL_DELAYS_MS = [25, 50, 100, 200, 400, 800, 1600, 1600];

const REFUSALS = {
  401: "this is only for a player who is logged in: use client.scene() and the URLs that the client gives",
  403: "the player may not be in that space",
  503: "the store does not answer",
} as const;
type Verdict = "allowed" | keyof typeof REFUSALS;

interface Player extends Signer {
  readonly record: EntityRecord;
}

/**
 * Restricts the maps that are not public to the players who may be in them, and to the admin. It asks only the store,
 * so any process can answer for any gateway's player.
 */
export class MapAuthorizer {
  readonly #rules: Rules;
  readonly #store: Pick<Store, "read">;
  readonly #adminToken: string | undefined;
  readonly #sounds = new WeakMap<SpaceMap, ReadonlySet<string>>();

  constructor(rules: Rules, store: Store, adminToken: string | undefined) {
    this.#rules = rules;
    this.#store = migratedStore(store, rules);
    this.#adminToken = adminToken;
  }

  /** Takes the session's resume key, and answers with the signature for the space's other routes. */
  readonly scene: MiddlewareHandler = this.#authorizer(
    (c) => this.#isPublic(c.req.query("space") ?? ""),
    async (c) => {
      const space = c.req.query("space") ?? "";
      const credential = bearerOf(c) ?? "";
      for (const delayMs of [0, ...(c.req.query("arrived") ? ARRIVAL_DELAYS_MS : [])]) {
        if (delayMs > 0) await sleep(delayMs);
        const player = await this.#playerOf(credential);
        if (!player || !isSameSecret(hash(credential.slice(player.id.length + 1)), player.resumeHash)) return 401;
        const record = await readLargeFields(this.#store, player.record);
        if (!record || !mayFetchMap(this.#rules, record, space)) continue;
        c.header(SIGNATURE_HEADER, signatureOf(hash, player, `space ${space}`));
        return "allowed";
      }
      return 403;
    },
  );

  /** For a space's pictures and its grid. */
  readonly space: MiddlewareHandler = this.#authorizer(
    (c) => this.#isPublic(this.#spaceOf(c)),
    (c) => this.#checkSignature(c, `space ${this.#spaceOf(c)}`),
  );

  /** A gateway signs the URL of a sound for each player who hears it. */
  readonly sound: MiddlewareHandler = this.#authorizer(
    (c) => this.#isPublicSound(soundIn(c)),
    (c) => this.#checkSignature(c, soundIn(c)),
  );

  #authorizer(isPublic: (c: Context) => boolean, check: (c: Context) => Promise<Verdict>): MiddlewareHandler {
    return async (c, next) => {
      if (isPublic(c)) return next();
      const verdict = isAdmin(c, this.#adminToken) ? "allowed" : await check(c).catch(() => 503 as const);
      if (verdict === "allowed") await next();
      else
        c.res = c.json({ error: REFUSALS[verdict] }, verdict, verdict === 401 ? { "WWW-Authenticate": "Bearer" } : {});
      c.header("Cache-Control", "private, no-store");
    };
  }

  #spaceOf(c: Context): string {
    return c.req.query("space") ?? this.#rules.atlas.first.name;
  }

  /** Where any space is private, a name that the world lacks is treated as private, so that names cannot be probed. */
  #isPublic(space: string): boolean {
    const { spaces } = this.#rules.atlas;
    return (spaces.has(space) ? [space] : [...spaces.keys()]).every((name) => isPublicSpace(this.#rules, name));
  }

  #isPublicSound(url: string): boolean {
    const spaces = [...this.#rules.atlas.spaces.values()];
    const naming = spaces.filter(({ map }) => {
      if (!this.#sounds.has(map)) this.#sounds.set(map, soundsOf(map));
      return this.#sounds.get(map)!.has(url);
    });
    return naming.length > 0 ? naming.some(({ name }) => this.#isPublic(name)) : this.#isPublic("");
  }

  async #checkSignature(c: Context, resource: string): Promise<Verdict> {
    const signature = c.req.query("signature") ?? "";
    const player = await this.#playerOf(signature);
    return player && isSameSecret(signature, signatureOf(hash, player, resource)) ? "allowed" : 401;
  }

  /** The player whom an `ID/SECRET` names, if it is online. The secret is not checked here. */
  async #playerOf(credential: string): Promise<Player | null> {
    const id = credential.slice(0, Math.max(0, credential.lastIndexOf("/")));
    const [entity] = isId(id) ? await this.#store.read([keyOf.entity(id)]) : [];
    const record = entity?.value as EntityRecord | undefined;
    if (!record?.player || entity!.indexKey === indexKeyOf.offline) return null;
    const [row] = await this.#store.read([keyOf.user(record.player.user)]);
    const user = row?.value as UserRecord | undefined;
    return user?.entity === id ? { id, resumeHash: user.resume, record } : null;
  }
}

function soundIn({ req }: Context): string {
  return soundUrlOf(req.param("index") ?? "", req.param("name") ?? "");
}
