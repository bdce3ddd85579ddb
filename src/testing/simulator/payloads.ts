import { typeOfId } from "../../base/ids.ts";
import { between, pick, type Random } from "../../base/random.ts";
import type { Descriptor } from "../../schema/field.ts";

const MOST_ITEMS = 3;

/** A random value of a type. Numbers are mostly small, and references name one of `ids`. */
export function randomValue(descriptor: Descriptor, random: Random, ids: readonly string[]): unknown {
  const whole = (low: number, high: number): number => Math.floor(between(random, low, high + 1));
  const word = (length: number): string => Array.from({ length }, () => whole(10, 35).toString(36)).join("");
  const some = <T>(max: number, make: () => T): T[] =>
    Array.from({ length: whole(0, Math.min(max, MOST_ITEMS)) }, make);
  const inner = (of: Descriptor): unknown => randomValue(of, random, ids);
  switch (descriptor.kind) {
    case "bool":
      return random() < 0.5;
    case "string":
      return word(whole(0, Math.min(descriptor.max, 12)));
    case "enum":
      return pick(random, descriptor.values);
    case "ref": {
      const fitting = ids.filter((id) => typeOfId(id) === descriptor.to);
      return pick(random, fitting) ?? null;
    }
    case "list":
      return some(descriptor.max, () => inner(descriptor.of));
    case "map":
      return new Map(some(descriptor.max, () => [word(2), inner(descriptor.of)] as const));
    case "record":
      return Object.fromEntries(descriptor.fields.map(([name, field]) => [name, inner(field)]));
    case "optional":
      return random() < 0.3 ? null : inner(descriptor.of);
    case "union": {
      const [name, fields] = pick(random, descriptor.variants)!;
      return { [descriptor.tag]: name, ...(inner({ kind: "record", fields }) as object) };
    }
    case "f32":
    case "f64":
      return between(random, -1, 1);
    default: {
      const size = 2 ** Number(descriptor.kind.slice(1));
      const low = descriptor.kind[0] === "i" ? -size / 2 : 0;
      return random() < 0.1 ? whole(low, low + size - 1) : whole(low < 0 ? -9 : 0, 9);
    }
  }
}
