/** A message type that is a small number takes one byte. */
export const MESSAGE = { move: 0, strike: 1, gold: 2 };
