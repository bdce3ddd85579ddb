import type { Scene } from "../world/scene.ts";

/** What proves to a world's HTTP routes that a request comes from a player who is logged in. */
export interface PlayerPass {
  readonly url: string;
  readonly id: string;
  /** The session's resume key. */
  readonly key: string;
}

export async function fetchScene({ url, id, key }: PlayerPass, space: string): Promise<Scene> {
  const response = await fetch(new URL(`scene?${new URLSearchParams({ space })}`, url), {
    headers: { Authorization: `Bearer ${id}/${key}` },
  });
  if (!response.ok) throw new Error(`the scene of ${space} could not be fetched: status ${response.status}`);
  return response.json();
}
