import { t } from "marchland";
import { pick, type Random } from "../../src/base/random.ts";
import { type Descriptor, fieldsOfVariant } from "../../src/schema/field.ts";

const item = t.record({ kind: t.u8(), wear: t.f32(), tags: t.list(t.string(8), 500), gems: t.map(t.u8(), 500) });

const effect = t.union("kind", {
  none: {},
  heal: { amount: t.u8(), targets: t.list(t.optional(t.u8()), 500) },
  curse: { amount: t.f32(), on: t.optional(t.record({ level: t.u8(), marks: t.map(t.bool(), 500) })) },
});

/** Every kind of container within every other. */
export const nested = {
  coins: t.u32(),
  bag: t.map(item, 500),
  queue: t.list(item, 500),
  grid: t.list(t.list(t.u8(), 500), 500),
  gear: t.record({ level: t.u8(), worn: item, quests: t.map(t.map(t.bool(), 500), 500) }),
  title: t.optional(t.string(8)),
  effect,
  effects: t.list(effect, 500),
  auras: t.optional(t.map(t.optional(effect), 500)),
  route: t.optional(t.list(t.u8(), 500)),
};

const roll = (random: Random, sides: number): number => Math.floor(random() * sides);
const someKey = (random: Random): string => `key${roll(random, 40)}`;

export function randomValue(type: Descriptor, random: Random, most = 3) {
  const some = (make) => Array.from({ length: roll(random, most + 1) }, make);
  if (type.kind === "optional") return random() < 0.2 ? null : randomValue(type.of, random, most);
  if (type.kind === "union") {
    const [name, fields] = pick(random, type.variants)!;
    return { [type.tag]: name, ...randomValue({ kind: "record", fields }, random) };
  }
  if (type.kind === "list") return some(() => randomValue(type.of, random));
  if (type.kind === "map") return new Map(some(() => [someKey(random), randomValue(type.of, random)]) as never);
  if (type.kind === "record")
    return Object.fromEntries(type.fields.map(([name, field]) => [name, randomValue(field, random, most)]));
  if (type.kind === "string") return `s${roll(random, 9)}`;
  return type.kind === "bool" ? random() < 0.5 : type.kind === "f32" ? roll(random, 9) / 7 : roll(random, 4);
}

/**
 * Makes one random change within a value, as game code would, and returns the value or its replacement. With the same
 * random numbers, it does the same to a draft as to a plain value.
 */
export function randomEdit(type: Descriptor, value, random: Random) {
  if (type.kind === "optional" && value !== null && random() < 0.9) return randomEdit(type.of, value, random);
  if (type.kind === "union" && random() < 0.8) {
    const fields = fieldsOfVariant(type, value[type.tag]);
    const edited = fields.length > 0 ? randomEdit({ kind: "record", fields }, value, random) : value;
    return type.tag in edited ? edited : { [type.tag]: value[type.tag], ...edited };
  }
  if (!["list", "map", "record"].includes(type.kind) || random() < 0.01) return randomValue(type, random, 30);
  if (type.kind === "record") {
    const [name, field] = pick(random, type.fields)!;
    const edited = randomEdit(field, value[name], random);
    if (random() < 0.2) return { ...value, [name]: edited };
    value[name] = edited;
    return value;
  }
  const { of } = type as Descriptor & { of: Descriptor };
  const fresh = () => randomValue(of, random);
  if (type.kind === "map") {
    const key = random() < 0.7 ? (pick(random, [...value.keys()]) ?? "first") : someKey(random);
    const changes = [
      () => value.set(key, value.has(key) ? randomEdit(of, value.get(key), random) : fresh()),
      () => value.set(key, value.has(key) ? randomEdit(of, value.get(key), random) : fresh()),
      () => value.set(someKey(random), fresh()).set(someKey(random), fresh()),
      () => value.set(someKey(random), value.get(key) ?? fresh()),
      () => [value.delete(key), value][1],
      () => (value.delete(key) ? value.set(key, fresh()) : value),
      () => new Map([...value].filter(() => random() < 0.95)),
      () => new Map([...value].reverse()),
      () => {
        value.forEach((each, name) => {
          if (random() < 0.1) value.set(name, randomEdit(of, each, random));
        });
        if (random() < 0.1) value.clear();
        return value;
      },
    ];
    return pick(random, changes)!();
  }
  const at = roll(random, value.length);
  if (random() < 0.15) return value.filter(() => random() < 0.9).concat([fresh()]);
  const changes = [
    () => value.push(fresh(), fresh()),
    () => value.unshift(fresh()),
    () => value.pop(),
    () => value.length > 0 && value.push(value.shift()),
    () => value.splice(at, roll(random, 3), fresh()),
    () => value.length > 0 && value.push(value[at]),
    () => value.reverse(),
    () => value.sort((a, b) => JSON.stringify(a).length - JSON.stringify(b).length),
    () => (value.length = Math.min(value.length, 40)),
    ...[1, 2, 3].map(() => () => {
      const edited = at < value.length ? randomEdit(of, value[at], random) : fresh();
      if (edited !== value[at]) value[at] = edited;
    }),
  ];
  pick(random, changes)!();
  return value;
}

/** A form in which `toEqual` also compares the order of maps. */
export function inOrder(value) {
  if (value instanceof Map || Array.isArray(value)) return Array.from(value, inOrder);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, inOrder(field)]));
}
