// A second reader and writer of the wire, made from docs/protocol.md. It must import nothing from src/.

type Named = [string, Descriptor][];
interface Descriptor {
  kind: string;
  values?: string[];
  of?: Descriptor;
  fields?: Named;
  tag?: string;
  variants?: [string, Named][];
}
export interface Welcome {
  protocol: number;
  id: string;
  type: number;
  resumed: boolean;
  resume: string;
  guest?: string;
  schema: {
    tickRate: number;
    types: {
      name: string;
      fields: Named;
      actions: Named;
      events: Named;
      requests: [string, Descriptor, Descriptor][];
    }[];
  };
}
type State = Record<string, unknown>;
interface Listed {
  id: string;
  type: number;
  position: number[];
  velocity: number[];
  heading: number;
  tilt: number[];
  state: State;
}

const times = <T>(count: number, read: () => T): T[] => Array.from({ length: count }, read);
const unfold = (folded: number): number => (folded % 2 ? (-1 - folded) / 2 : folded / 2);

class Bytes {
  rest: Buffer;

  constructor(bytes: Buffer) {
    this.rest = bytes;
  }

  take(count: number): Buffer {
    if (count > this.rest.length) throw new Error("the frame is cut short");
    const taken = this.rest.subarray(0, count);
    this.rest = this.rest.subarray(count);
    return taken;
  }

  byte = (): number => this.take(1).readUInt8();
  f32 = (): number => this.take(4).readFloatLE();
  f64 = (): number => this.take(8).readDoubleLE();
  blob = (): Buffer => this.take(this.uint());
  string = (): string => this.blob().toString();

  uint = (): number => {
    const byte = this.byte();
    return byte < 128 ? byte : byte - 128 + 128 * this.uint();
  };

  int = (): number => unfold(this.uint());

  value({ kind, values, of, fields, tag, variants }: Descriptor): unknown {
    if (kind === "optional") return this.uint() === 1 ? this.value(of!) : null;
    if (kind === "union") {
      const [name, fields] = variants![this.uint()]!;
      return { [tag!]: name, ...(this.value({ kind: "record", fields }) as State) };
    }
    if (kind === "f32" || kind === "f64" || kind === "string") return this[kind]();
    if (kind === "bool") return this.uint() === 1;
    if (kind === "enum") return values![this.uint()];
    if (kind === "ref") return this.string() || null;
    if (kind === "list") return times(this.uint(), () => this.value(of!));
    if (kind === "map") return new Map(times(this.uint(), () => [this.string(), this.value(of!)] as const));
    if (kind === "record") return Object.fromEntries(fields!.map(([name, type]) => [name, this.value(type)]));
    return kind.startsWith("u") ? this.uint() : this.int();
  }

  patch(descriptor: Descriptor, value): unknown {
    const present = descriptor.kind === "optional" ? descriptor.of! : descriptor;
    const { kind, of, variants } = present;
    const edits = ["list", "map", "record", "union"].includes(kind) ? this.uint() : 0;
    if (edits === 0) return this.value(descriptor);
    const fields = kind === "union" ? variants![this.uint()]![1] : present.fields;
    times(edits, () => {
      if (fields) {
        const [name, type] = fields[this.uint() - (kind === "union" ? 1 : 0)]!;
        value[name] = this.patch(type, value[name]);
      } else if (kind === "map") {
        const key = this.string();
        if (this.byte() === 0) value.delete(key);
        else value.set(key, this.patch(of!, value.get(key)));
      } else {
        const [index, n] = [this.uint(), this.uint()];
        if (n === 0) value[index] = this.patch(of!, value[index]);
        else value.splice(index, n - 1, ...(this.value(present) as unknown[]));
      }
    });
    return value;
  }
}

function heightsOf(from: Bytes, step: number): number[] {
  const group = (): number[] => {
    const width = from.byte();
    const bits = [...from.take(2 * width)].flatMap((byte) => [0, 1, 2, 3, 4, 5, 6, 7].map((bit) => (byte >> bit) & 1));
    return times(16, () => bits.splice(0, width).reduce((sum, bit, place) => sum + bit * 2 ** place, 0)).map(unfold);
  };
  const heights: number[] = [];
  const at = (column: number, row: number): number => (column < 0 || row < 0 ? 0 : heights[row * 17 + column]!);
  for (const residual of [from.int(), ...times(18, group).flat()]) {
    const [column, row] = [heights.length % 17, Math.floor(heights.length / 17)];
    heights.push(residual + at(column - 1, row) + at(column, row - 1) - at(column - 1, row - 1));
  }
  return heights.map((height) => (height * step) / 256);
}

export class Decoder {
  readonly welcome: Welcome;
  readonly own = { x: 0, y: 0, z: 0, heading: 0, tilt: [0, 0], state: {} as State };
  readonly events: [name: string, payload: unknown, sender?: string][] = [];
  /** By number. */
  readonly watched = new Map<number, { type: number; id: string; state: State }>();
  /** By the number of the command. */
  readonly answers = new Map<number, { status: number; value: (type: Descriptor) => unknown }>();
  readonly news: Record<string, unknown>[] = [];
  readonly cursors = new Map<number, number>();
  readonly despawned: Listed[] = [];
  /** The first byte of every entry so far. */
  readonly entryBytes = new Set<number>();
  motion: { pushes: number[][]; presses: string[]; pressed: number; state: State } | null = null;
  list: Listed[] = [];
  tick = 0;
  acked = 0;
  space?: { name: string; instance: string; unit: number; viewRadius: number; traits: number };
  /** Heights in metres, by "level column row". */
  readonly tiles = new Map<string, number[]>();

  constructor(welcome: Welcome) {
    this.welcome = welcome;
  }

  read(frame: Buffer): void {
    const from = new Bytes(frame);
    const flags = from.byte();
    if (flags & 1) [this.tick, this.list] = [0, []];
    const ticks = from.uint();
    this.tick += ticks;
    if (flags & 1) {
      const [name, instance] = [from.string(), from.string()];
      if (name !== this.space?.name || instance !== this.space.instance) this.tiles.clear();
      this.space = { name, instance, unit: from.f64(), viewRadius: from.f64(), traits: from.byte() };
    }
    if (flags & 4) [this.acked] = [from.uint(), from.int()];
    if (flags & 8) {
      const parts = from.byte();
      for (const [bit, axis] of (["x", "y", "z"] as const).entries())
        if (parts & (1 << bit)) this.own[axis] = from.f64();
      if (parts & 8) this.own.heading = from.f32();
      if (parts & 64) this.own.tilt = times(2, from.f32);
      if (parts & 16) times(3, from.f32);
      if (parts & 128 && from.byte() === 253) {
        this.#motion(new Bytes(from.blob()));
        from.byte();
      }
    }
    if (flags & 16) this.#fields(from, this.welcome.type, this.own.state);
    this.#entries(from, ticks);
    if (flags & 32) this.list.push(...times(from.uint(), () => this.#appearance(from)));
    for (let count = flags & 64 ? from.uint() : 0; count > 0; count--) {
      const { types } = this.welcome.schema;
      const [{ events }, index] = [types[this.welcome.type]!, from.uint()];
      const own = events[index];
      if (own) this.events.push([own[0], from.value(own[1])]);
      else if (index === events.length + 1) this.#answer(from);
      else {
        const [sender, [name, type]] = [from.string(), types[from.uint()]!.events[from.uint()]!];
        this.events.push([name, from.value(type), sender]);
      }
    }
    if (flags & 64) times(from.uint(), () => this.cursors.set(from.uint(), from.uint()));
    if (flags & 128) this.news.push(JSON.parse(from.string()));
    for (let level = flags & 2 ? from.byte() - 1 : -1; level >= 0; level = from.byte() - 1) {
      const [name, blob] = [`${level} ${from.int()} ${from.int()}`, from.blob()];
      if (blob.length === 0) this.tiles.delete(name);
      else this.tiles.set(name, heightsOf(new Bytes(blob), 4 ** level));
    }
    while (from.rest.length > 0) this.#watchedEntry(from);
  }

  /** A decoder serves one connection, so it has no use for the entries 3 and 4. */
  #watchedEntry(from: Bytes): void {
    const kind = from.byte();
    if (kind > 4) throw new Error(`${kind} begins no entry of the watched section`);
    if (kind > 2) return;
    const number = from.uint();
    if (kind === 0) this.watched.set(number, { type: from.uint(), id: from.string(), state: {} });
    const { type, state } = this.watched.get(number)!;
    if (kind === 2) this.watched.delete(number);
    else this.#fields(from, type, state);
  }

  #motion(from: Bytes): void {
    this.motion = null;
    if (from.rest.length === 0) return;
    const type = from.uint();
    const pushes = times(from.uint(), () => [...times(3, from.f64), from.uint()]);
    const [presses, pressed] = [times(from.uint(), from.string), from.uint()];
    this.motion = { pushes, presses, pressed, state: this.#fields(from, type, {}) };
  }

  #answer(from: Bytes): void {
    const [number, status, blob] = [from.uint(), from.uint(), from.blob()];
    this.answers.set(number, { status, value: (type) => new Bytes(blob).value(type) });
  }

  #fields(from: Bytes, type: number, state: State): State {
    for (let number = from.uint(); number > 0; number = from.uint()) {
      const [name, descriptor] = this.welcome.schema.types[type]!.fields[number - 1]!;
      const patches = new Bytes(from.blob());
      while (patches.rest.length > 0) state[name] = patches.patch(descriptor, state[name]);
    }
    return state;
  }

  #appearance(from: Bytes): Listed {
    const [kind, id] = [from.uint(), from.string()];
    if (kind & 2) from.string();
    const [position, heading] = [times(3, from.int), from.int()];
    const [type, velocity, tilt] = [Math.floor(kind / 4), times(3, from.int), kind % 2 ? times(2, from.int) : [0, 0]];
    return { type, id, position, heading, velocity, tilt, state: this.#fields(from, type, {}) };
  }

  #entries(from: Bytes, ticks: number): void {
    for (const entity of this.list) {
      entity.position = entity.position.map((at, axis) => at + entity.velocity[axis]! * ticks);
    }
    for (let index = 0; index < this.list.length; ) {
      const [entity, b] = [this.list[index]!, from.byte()];
      this.entryBytes.add(b);
      if (b === 131) from.uint();
      else if (b === 129) index += from.uint();
      else if (b === 128) {
        const removal = from.byte();
        if (removal & 2) this.#fields(from, entity.type, entity.state);
        if (removal & 1) this.despawned.push(entity);
        this.list.splice(index, 1);
      } else {
        if (b === 130) this.#resync(from, entity);
        else this.#update(from, entity, b);
        index++;
      }
    }
  }

  #resync(from: Bytes, entity: Listed): void {
    [entity.position, entity.heading] = [times(3, from.int), from.int()];
    [entity.velocity, entity.tilt] = [times(3, from.int), times(2, from.int)];
    this.#fields(from, entity.type, entity.state);
  }

  #update(from: Bytes, entity: Listed, parts: number): void {
    for (const axis of [0, 1, 2]) {
      const n = parts & (1 << axis) ? from.int() : 0;
      entity.velocity[axis]! += Math.floor(n / 2);
      entity.position[axis]! += Math.floor(n / 2) + (n % 2 === 0 ? 0 : from.int());
    }
    if (parts & 8) entity.heading = (entity.heading + from.int() + 1024) % 1024;
    if (parts & 64) entity.tilt = times(2, from.int);
    if (parts & 16) this.#fields(from, entity.type, entity.state);
  }
}

export const uint = (n: number): number[] => (n < 128 ? [n] : [(n % 128) + 128, ...uint(Math.floor(n / 128))]);
export const string = (text: string): number[] => [...uint(Buffer.byteLength(text)), ...Buffer.from(text)];

export function f32(value: number): number[] {
  const bytes = Buffer.alloc(4);
  bytes.writeFloatLE(value);
  return [...bytes];
}

/** A command frame that says how many ticks before its own tick the client was showing other entities. */
export function withLag(ticks: number, frame: Buffer): Buffer {
  return Buffer.from([0, ...uint(Math.round(ticks * 64)), ...frame]);
}

/** Each command is its kind and then its value. */
export function commandFrame(first: number, tick: number, ...commands: number[][]): Buffer {
  return Buffer.from([...uint(first), ...uint(tick), ...commands.flat()]);
}
