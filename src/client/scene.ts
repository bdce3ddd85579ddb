import { pageUrl } from "../base/urls.ts";
import { SIGNATURE_HEADER, withSignature } from "../protocol/wire/signed-urls.ts";
import type { Scene } from "../space/scene.ts";
import { MOST_FOREIGN_BYTES, readBody } from "./download.ts";

/** These come from a server that is busy, or whose store does not answer. */
const RETRIED_STATUSES = [429, 502, 503, 504];
const RETRY_DELAYS_MS = [250, 1000, 2000, 4000];

export interface SceneRequest {
  /** That of the gateway that the client is connected to. */
  readonly url: string;
  /** The player's entity, and the session's resume key. */
  readonly id: string;
  readonly key: string;
  readonly space: string;
  /** The player is in that space, though the store may not say so yet. */
  readonly arrived: boolean;
  /** The world is one that a door has led to, so the size of its answer is limited. */
  readonly foreign: boolean;
}

export async function fetchScene({ url, id, key, space, arrived, foreign }: SceneRequest): Promise<Scene> {
  const world = pageUrl(url);
  const query = new URLSearchParams(arrived ? { space, arrived: "true" } : { space });
  const ask = (): Promise<Response> =>
    fetch(`${world}scene?${query}`, { headers: { Authorization: `Bearer ${id}/${key}` } });
  let response = await ask();
  for (const delayMs of RETRY_DELAYS_MS) {
    if (!RETRIED_STATUSES.includes(response.status)) break;
    await response.body?.cancel();
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    response = await ask();
  }
  if (!response.ok) {
    await response.body?.cancel();
    const cause = response.status === 403 ? "the player may not be there" : `the server answered ${response.status}`;
    throw new Error(`the scene of ${JSON.stringify(space)} could not be fetched: ${cause}`);
  }
  const body = await readBody(response, { bytes: foreign ? MOST_FOREIGN_BYTES : Infinity });
  const scene: Scene = JSON.parse(await body.text());
  const signature = response.headers.get(SIGNATURE_HEADER);
  const complete = (path: string): string => new URL(signature ? withSignature(path, signature) : path, world).href;
  return { ...scene, gridUrl: complete(scene.gridUrl), art: { ...scene.art, images: scene.art.images.map(complete) } };
}
