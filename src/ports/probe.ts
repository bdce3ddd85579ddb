/** One piece of game code, such as the `tick` handler of wolves. */
export interface HandlerStats {
  /** The entity type. It is empty for a hook or a task. */
  readonly type: string;
  /** As the game declares it: `tick`, `messages.curse` or `auth`. */
  readonly name: string;
  /** Whether the ids that it is called for are gone after a crash. */
  readonly transient: boolean;
  /** The time that it has taken in this member. For a quick handler that is called often, this is an estimate. */
  readonly totalMs: number;
}

/** The name under which a handler is logged and quarantined. */
export function fullNameOf({ type, name }: Pick<HandlerStats, "type" | "name">): string {
  return type ? `${type}.${name}` : name;
}

/** Where a member says which game code it is running, so that its host can name that code if it never returns. */
export interface HandlerProbe {
  /** Milliseconds from an arbitrary start. In the simulator, only game code that is meant to be slow advances it. */
  now(): number;
  /** Gives the number, above 0, that stands for the handler in `enter`. */
  register(handler: HandlerStats): number;
  /** `subject` is an entity's id, or stands for a user. `message` is the key of a durable message, or empty. */
  enter(handler: number, subject: string, message: string): void;
  leave(): void;
}
