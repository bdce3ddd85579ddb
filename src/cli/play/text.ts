import type { Color } from "../../space/map.ts";

/** Text, and how it looks where there is colour. */
export type TextSpan = string | { readonly text: string; readonly bold?: boolean; readonly background?: Color };

/** Removes the characters that could send commands to a terminal, begin a new line or reorder a line. */
export function sanitize(text: string): string {
  return text.replace(/[\t\n\p{Zl}\p{Zp}]/gu, " ").replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");
}

/** The only way by which text gets to the screen, and the only source of colour codes. */
export function render(spans: readonly TextSpan[], colored: boolean): string {
  const parts = spans.map((span) => {
    if (typeof span === "string") return sanitize(span);
    const codes = [...(span.bold ? [1] : []), ...(span.background ? codesOf(span.background) : [])];
    return colored ? `\x1b[${codes.join(";")}m${sanitize(span.text)}\x1b[0m` : sanitize(span.text);
  });
  return parts.join("");
}

/** The nearest of the 256 colours that all terminals have, with black or white letters on it. */
function codesOf([red, green, blue]: Color): number[] {
  // The cube's levels are 0, 95, 135, 175, 215 and 255.
  const level = (part: number): number =>
    part > 0.19 ? Math.min(5, Math.max(1, Math.round((255 * part - 55) / 40))) : 0;
  const light = 0.3 * red + 0.59 * green + 0.11 * blue > 0.5;
  return [48, 5, 16 + 36 * level(red) + 6 * level(green) + level(blue), 38, 5, light ? 16 : 231];
}

/** Breaks between words. A word longer than the width is left to the terminal. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
