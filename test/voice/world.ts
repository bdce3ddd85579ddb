import { defineGame, entity, request, t, walk } from "marchland";
import { defineSetup, type IceHook, type SpaceOptions, type World, type ZoneOptions } from "marchland/server";

export const game = defineGame({
  entities: {
    person: entity({
      player: true,
      state: { hidden: t.bool(), spy: t.bool().private(), muted: t.bool().private(), blocked: t.list(t.ref("person")) },
      movement: walk({ speed: 5 }),
      actions: {
        go: { x: t.f64(), y: t.f64() },
        enter: { key: t.string(8) },
        hide: { on: t.bool() },
        spy: {},
        mute: { on: t.bool() },
        block: { id: t.ref("person") },
        hush: {},
      },
      durable: { moderate: { muted: t.bool(), blocked: t.list(t.ref("person")) } },
      requests: { group: request({}, { json: t.string(200) }) },
    }),
  },
});

type Zone = ZoneOptions<typeof game>;

function zone(name: string, minX: number, maxX: number, rest: Partial<Zone>): Zone {
  return { name, shape: { kind: "polygon", points: [minX, -20, maxX, -20, maxX, 20, minX, 20] }, ...rest };
}

/** Everything lies along the x axis, and a token is `name x y`. Regions are 16 m wide. */
export function office(space: SpaceOptions<typeof game> = {}, ice?: IceHook): World<typeof game> {
  const zones = [
    zone("Library", 30, 40, { class: "room", properties: { silent: true } }),
    zone("Aspen", 50, 70, { class: "room" }),
    zone("Podium", -60, -50, { features: { voice: "stage" } }),
    zone("Hall", 100, 400, { features: { voice: "room" } }),
    zone("Hall's stage", 100, 110, { features: { voice: "stage" } }),
    zone("Arena", 500, 600, { features: { voice: "mediaServer" } }),
  ];
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    ice,
    spaces: {
      floor: { unit: 16, viewRadius: 20, queryRadius: 8, voice: true, zones, ...space },
      booth: { voice: true, instance: true },
    },
  });
  const person = setup.entity("person", {
    voice: { muted: "muted", blocked: "blocked" },
    visible: ({ state }, viewer) => !state.hidden || viewer?.state.spy === true,
    actions: {
      go: (me, at) => me.travel(at),
      enter: (me, { key }) => me.travel("booth", { instance: key }),
      hide: (me, { on }) => void Object.assign(me.state, { hidden: on }),
      spy: (me) => void Object.assign(me.state, { spy: true }),
      mute: (me, { on }) => void Object.assign(me.state, { muted: on }),
      block: (me, { id }) => me.state.blocked.push(id),
      hush: (me) => me.setZone(zone("Hush", me.x - 1, me.x + 1, { features: { voice: "silent" } })),
    },
    messages: { moderate: (me, changes) => void Object.assign(me.state, changes) },
    requests: { group: (me) => ({ json: JSON.stringify(me.voiceGroup) }) },
  });
  return setup.world({
    entities: [person],
    join: ({ id }, enter) => {
      const [, x = 0, y = 0] = id.split(" ").map(Number);
      return enter("person", { at: { space: "floor", x, y } });
    },
  });
}

export default office();
