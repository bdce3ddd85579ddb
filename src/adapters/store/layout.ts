import { InputError, quote } from "../../base/errors.ts";

/** Raise this when a store's tables change in a way that an older release would misread. */
export const LAYOUT = 1;

export function checkLayout(found: unknown, where: string): void {
  if (found === LAYOUT) return;
  throw new InputError(
    `${where}: the data has layout ${quote(found)}, and this Marchland reads only layout ${LAYOUT}. ` +
      "Use the newer release that wrote it. Nothing was changed.",
  );
}
