import type { Reader } from "../base/bytes.ts";
import { InputError, quote } from "../base/errors.ts";
import { buttonsOf } from "../game/catalog.ts";
import { COMMAND } from "../protocol/wire/constants.ts";
import type { TypeDescription } from "../protocol/wire/welcome.ts";
import type { Codec, Descriptor, Plain } from "../schema/field.ts";
import { fieldFrom } from "../schema/t.ts";
import type { Commands } from "./commands.ts";
import { codecsOf, type Decoder } from "./decoders.ts";

interface CommandType {
  /** An action and a request never have the same name, but a button may have either's. */
  readonly name: string;
  readonly codec?: Codec<Plain>;
}

const codecOf = (descriptor: Descriptor): Codec<Plain> => fieldFrom(descriptor).codec as Codec<Plain>;

/** Queues one character's commands by name, since a deploy can change their numbers and their encoding. */
export class CommandTable {
  readonly commands: Commands;
  /** By the kind of a command on the wire. */
  #types: readonly CommandType[] = [];
  #answers: readonly Decoder[] = [];

  constructor(commands: Commands) {
    this.commands = commands;
  }

  /** Takes the own type as the server has it and as the page knows it. Unconfirmed commands are encoded again. */
  use({ input, actions, requests }: TypeDescription, known: TypeDescription): void {
    const before = this.#types;
    const codec = codecOf(input);
    this.#types = [
      { name: "", codec },
      ...[...actions, ...requests].map(([name, payload]) => ({ name, codec: codecOf(payload) })),
      ...buttonsOf({ input: codec }).map((button) => ({ name: `press ${button}` })),
    ];
    const [answers, knownAnswers] = [requests, known.requests].map((list) =>
      list.map(([name, , answer]) => [name, answer] as const),
    );
    this.#answers = codecsOf(answers!, knownAnswers);
    this.commands.encodeAgain((kind) => this.#find(before[kind]!.name));
  }

  move(intent: unknown): void {
    this.commands.move(this.#types[COMMAND.move]!.codec!, intent);
  }

  /** For an action or a request. */
  act(name: string, payload: unknown): { readonly number: number } {
    const [kind, codec] = this.#find(name);
    return this.commands.act(kind - COMMAND.action, codec!, payload);
  }

  press(button: string): void {
    const [kind] = this.#find(`press ${button}`);
    if (kind < 0) throw new InputError(`the input has no boolean ${quote(button)}`);
    this.commands.press(kind - COMMAND.action, button);
  }

  readAnswer(request: string, from: Reader): Plain {
    const { codec, show } = this.#answers.find(({ name }) => name === request)!;
    return show!(codec.read(from)) as Plain;
  }

  #find(wanted: string): [kind: number, codec?: Codec<Plain>] {
    const kind = this.#types.findIndex(({ name }) => name === wanted);
    return [kind, this.#types[kind]?.codec];
  }
}
