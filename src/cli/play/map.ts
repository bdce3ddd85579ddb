import type { BiomeDetails, Client, RoomDetails } from "../../client/types.ts";
import { offsetOf, othersInView } from "./describe.ts";
import type { TextSpan } from "./text.ts";

/** In rooms from the player. Each room is two columns, which makes it about square. */
const REACH_EAST = 8;
const REACH_NORTH = 5;
const TWO_COLUMNS = /^[\p{Emoji_Presentation}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/u;

function tile({ symbol, color }: BiomeDetails): TextSpan {
  const [letter = " "] = symbol;
  return { text: TWO_COLUMNS.test(letter) ? letter : `${letter} `, background: color };
}

/** The biomes around the player, north at the top, with a key beside them that begins with the nearest. */
export function drawMap(client: Client, room: RoomDetails): TextSpan[][] {
  const players = othersInView(client)
    .filter(({ player }) => player)
    .map((other) => offsetOf(other, room));
  const seen: { biome: BiomeDetails; distance: number }[] = [];
  const cell = (east: number, north: number): TextSpan => {
    const biome = client.biomeAt(room.x + east, room.y + north);
    if (!biome) return "  ";
    const distance = Math.hypot(east, north);
    seen.push({ biome, distance });
    const company = players.some((at) => at.east === east && at.north === north);
    if (distance > 0 && !company) return tile(biome);
    return { text: `${distance === 0 ? "@" : ""}${company ? "+" : ""}`.padEnd(2), bold: true, background: [1, 1, 1] };
  };
  const rows = range(REACH_NORTH).map((south) => range(REACH_EAST).map((east) => cell(east, -south)));

  const biomes = new Map(seen.sort((a, b) => a.distance - b.distance).map(({ biome }) => [biome.name, biome]));
  const key: TextSpan[][] = [
    [players.length > 0 ? "@  you, + others" : "@  you"],
    ...Array.from(biomes.values(), (biome) => [tile(biome), ` ${biome.name}${biome.closed ? " (impassable)" : ""}`]),
  ];
  return rows.map((row, index) => (key[index] ? [...row, "  ", ...key[index]] : row));
}

function range(reach: number): number[] {
  return Array.from({ length: 2 * reach + 1 }, (_, index) => index - reach);
}
