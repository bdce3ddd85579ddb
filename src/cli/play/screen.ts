import { clearScreenDown, createInterface, type Interface, moveCursor } from "node:readline";
import { render, type TextSpan, wrap } from "./text.ts";

const PROMPT = "> ";
const WIDEST = 100;

/** Standard input and output. On a terminal, news is written above the line that is being typed. */
export class Screen {
  readonly #colored = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  readonly #editing = Boolean(process.stdin.isTTY && process.stdout.isTTY) && process.env.TERM !== "dumb";
  readonly #reader: Interface;
  readonly #lines: AsyncIterator<string>;
  #ended = false;
  #prompting = false;

  /** `leave` is called on Ctrl-C, and when nobody reads the output any more. */
  constructor(leave: () => void) {
    const output = this.#editing ? process.stdout : undefined;
    this.#reader = createInterface({ input: process.stdin, output, terminal: this.#editing, prompt: PROMPT });
    this.#lines = this.#reader[Symbol.asyncIterator]();
    this.#reader.on("SIGINT", leave).on("close", () => {
      this.#ended = true;
    });
    process.once("SIGINT", leave);
    process.stdout.on("error", leave);
  }

  /** Null at the end of the input. A command from a pipe is echoed, so that the output reads as a transcript. */
  async read(): Promise<string | null> {
    this.#prompting = this.#editing && !this.#ended;
    if (this.#prompting) this.#reader.prompt(true);
    const { done, value } = await this.#lines.next();
    if (done) return null;
    this.#prompting = false;
    if (!process.stdin.isTTY && value.trim()) this.print([PROMPT, value]);
    return value;
  }

  print(...lines: readonly (readonly TextSpan[])[]): void {
    this.#erase();
    process.stdout.write(lines.map((spans) => `${render(spans, this.#colored)}\n`).join(""));
    if (this.#ended || !(this.#prompting || this.#reader.line) || !this.#editing) return;
    // Readline redraws from as many rows up as its cursor was down.
    process.stdout.write("\n".repeat(this.#reader.getCursorPos().rows));
    this.#reader.prompt(true);
  }

  /** Prints a paragraph, which on a terminal is wrapped. */
  tell(text: string): void {
    const { isTTY, columns } = process.stdout;
    this.print(...(isTTY ? wrap(text, Math.min(columns || WIDEST, WIDEST)) : [text]).map((line) => [line]));
  }

  close(): void {
    this.#erase();
    this.#prompting = false;
    this.#reader.close();
  }

  #erase(): void {
    if (!this.#editing) return;
    moveCursor(process.stdout, 0, -this.#reader.getCursorPos().rows);
    process.stdout.write("\r");
    clearScreenDown(process.stdout);
  }
}
