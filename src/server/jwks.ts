import { setTimeout as sleep } from "node:timers/promises";
import { createRemoteJWKSet, type ExportedJWKSCache, errors, type JWTVerifyGetKey, jwksCache } from "jose";

const REFRESH_MS = 10 * 60_000;
/** While the provider is down, the keys that it last gave are used until they are this old. */
const MAX_AGE_MS = 24 * 3_600_000;
/** After a failed refresh, logins do not wait for another until this has passed. */
const BACKOFF_MS = 30_000;
/** Two requests and the pause between them fit into the time that an `auth` hook has. */
const TIMEOUT_MS = 2200;
const RETRY_MS = 200;

/** Whether the error is caused by the token, and not by a failed request for the keys. */
export function isBadToken(error: unknown): boolean {
  const unfetched = ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"];
  return error instanceof errors.JOSEError && !unfetched.includes(error.code);
}

/** A provider's public keys. The cached keys stay in use when a request for new keys fails. */
export function remoteKeys(url: URL): JWTVerifyGetKey {
  const cache = {} as ExportedJWKSCache;
  const remote = createRemoteJWKSet(url, { cacheMaxAge: MAX_AGE_MS, timeoutDuration: TIMEOUT_MS, [jwksCache]: cache });
  let failedMs = -Infinity;
  return async (header, token) => {
    if (remote.fresh && Date.now() >= Math.max(cache.uat + REFRESH_MS, failedMs + BACKOFF_MS)) {
      await remote.reload().catch(() => {
        failedMs = Date.now();
      });
    }
    try {
      return await remote(header, token);
    } catch (error) {
      if (isBadToken(error)) throw error;
      await sleep(RETRY_MS);
      return remote(header, token);
    }
  };
}
