import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { encode } from "fast-png";
import { defineGame, entity, t, walk } from "marchland";
import { defineSetup, type World } from "marchland/server";

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { keys: t.u8().private() },
      movement: walk({ speed: 6 }),
      actions: { setKeys: { keys: t.u8() }, go: { to: t.string(16) } },
    }),
  },
});

const door = (to: string, guard?: string) =>
  ({ name: to, to, guard, shape: { kind: "circle", x: 90, y: 9, radius: 1 } }) as const;

export const FLOOR = Buffer.from(encode({ width: 1, height: 1, channels: 3, data: new Uint8Array([200, 0, 0]) }));
/** A WAV file of 800 silent samples. */
export const HUM = Buffer.concat([
  Buffer.from("524946464403000057415645666d74201000000001000100401f0000401f0000010008006461746120030000", "hex"),
  Buffer.alloc(800, 128),
]);

/** Writes the vault's map, with a picture and a sound. */
export function writeVault(folder: string): string {
  const properties = [{ name: "playAudio", type: "string", value: "hum #1.wav" }];
  const layers = [
    { type: "imagelayer", name: "floor", image: "floor.png" },
    {
      type: "objectgroup",
      name: "zones",
      objects: [{ id: 1, name: "hoard", x: 0, y: 0, width: 288, height: 288, properties }],
    },
  ];
  const map = { type: "map", width: 9, height: 9, tilewidth: 32, tileheight: 32, tilesets: [], layers };
  writeFileSync(join(folder, "vault.tmj"), JSON.stringify(map));
  writeFileSync(join(folder, "floor.png"), FLOOR);
  writeFileSync(join(folder, "hum #1.wav"), HUM);
  return folder;
}

/** The vault and the cell have a guard, and the crypt and the ossuary lie behind a guarded door. */
export function keep(withAuth: boolean, folder: string): World {
  const setup = defineSetup(game, {
    auth: withAuth ? ({ token }) => (token ? { id: token, name: "Ada" } : null) : undefined,
    spaces: {
      town: { map: resolve("examples/town/town.tmj"), doors: [door("crypt", "hasKey"), door("isles")] },
      vault: { map: join(folder, "vault.tmj"), guard: "hasKey", doors: [door("https://secret.example/")] },
      crypt: { doors: [door("ossuary"), door("town")] },
      ossuary: {},
      isles: { regions: [{ name: "Skye", x: 0, y: 0 }] },
      cell: { instance: true, guard: "hasKey" },
    } as Record<string, object>,
  });
  const hero = setup.entity("hero", {
    actions: {
      setKeys: (me, { keys }) => {
        me.state.keys = keys;
      },
      go: (me, { to }) => me.travel(to),
    },
  });
  return setup.world({
    entities: [hero],
    guards: { hasKey: (who) => who.state.keys > 0 },
    join: (_, enter) => enter("hero"),
  });
}

export default keep(true, process.env.KEEP_FOLDER ?? ".");
