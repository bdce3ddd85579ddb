import type { Environment } from "../game/environment.ts";
import type { News } from "../protocol/wire/news.ts";
import { type Plain, sameValue } from "../schema/field.ts";

export const NO_ENVIRONMENT: Environment = { fog: null, ambientLight: null, directionalLight: null, sounds: [] };

/** A new connection repeats everything, so this keeps what is the same, and names only what is not. */
export function applyNews(before: Environment, news: News): { environment: Environment; changed: string[] } {
  const { first, features = {}, started = [], stopped = [] } = news;
  const starts = (url: string): boolean => started.some((sound) => sound.url === url);
  const kept = before.sounds.filter(({ url }) => (first ? starts(url) : !stopped.includes(url)));
  const sounds = [...kept, ...started.filter((sound) => !kept.some(({ url }) => url === sound.url))];
  const changes = Object.entries({ ...features, sounds }).filter(
    ([name, value]) => !sameValue(value, (before as Plain)[name]),
  );
  return { environment: { ...before, ...Object.fromEntries(changes) }, changed: changes.map(([name]) => name) };
}
