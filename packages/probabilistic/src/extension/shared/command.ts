import { type Int64, OutOfMemoryError, parseDouble, parseInt64, type Slice } from '@russet/bytes/internals';
import { type Call, type ExtensionCommand, type ExtensionType, ReplyError } from '@russet/keyspace';
import { isWithin, LimitError } from '../../memory/limits';

export type Args = readonly Slice[];

/** What the commands of a family have in common. None sends a keyspace event. */
export function traitsOf(category: string, readFlags: string) {
  const reads = { flags: readFlags, categories: `read ${category}`, keys: [{ first: 1, flags: 'RO' }] };
  const writes = {
    flags: 'write denyoom',
    categories: `write ${category}`,
    keys: [{ first: 1, flags: 'RW' }],
    event: false as const,
  };
  return {
    reads,
    readsFast: { ...reads, categories: `read fast ${category}` },
    writes,
    writesFast: { ...writes, categories: `write fast ${category}` },
  } satisfies Record<string, Partial<ExtensionCommand>>;
}

export function refuse(message: string): never {
  throw new ReplyError(message);
}

export function refuseArity(args: Args): never {
  refuse(`ERR wrong number of arguments for '${args[0].latin1().toLowerCase()}' command`);
}

/** The reply for a structure that could not be made or could not grow. Any other error is thrown on. */
export function refusalFor(error: unknown): string {
  if (error instanceof LimitError) return `ERR ${error.message}`;
  if (error instanceof OutOfMemoryError) return `OOM command not allowed: ${error.message}`;
  if (hasCode(error, 'OOM')) return (error as Error).message;
  throw error;
}

/** Runs a step that changes nothing if it passes a limit, which then ends the command. */
export function withinLimits<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    refuse(refusalFor(error));
  }
}

/** Stores what `make` gives, or ends the command if that passes a limit. */
export function create<Value>(
  call: Call,
  key: Slice,
  type: ExtensionType<Value, Value>,
  make: () => Value,
): Value {
  return call.store(key, type, withinLimits(make));
}

function hasCode(error: unknown, code: string): boolean {
  return String((error as Error).message).startsWith(`${code} `);
}

/** As `call.read`, for the commands to which a key of another type is no key. */
export function readIfHeld<Value>(
  call: Call,
  key: Slice,
  type: ExtensionType<Value, Value>,
): Value | undefined {
  try {
    return call.read(key, type);
  } catch (error) {
    if (hasCode(error, 'WRONGTYPE')) return undefined;
    throw error;
  }
}

/** Says whether the key exists, and counts as no hit or miss. Another type is a WRONGTYPE error. */
export function exists<Value>(call: Call, key: Slice, type: ExtensionType<Value, Value>): boolean {
  const name = call.typeOf(key);
  if (name !== undefined && name !== type.name) call.read(key, type);
  return name !== undefined;
}

export function integerOr(text: Slice, refusal: string): Int64 {
  return parseInt64(text) ?? refuse(refusal);
}

/** `outside` is the error for a whole number beyond the bounds, and `refusal` that for anything else. */
export function integerIn(text: Slice, min: number, max: number, refusal: string, outside = refusal): number {
  const value = integerOr(text, refusal);
  return isWithin(value, min, max) ? value : refuse(outside);
}

/** Beyond 2^53 it is rounded, and far past any limit. */
export function positiveOr(text: Slice, refusal: string, notPositive = refusal): number {
  const value = Number(integerOr(text, refusal));
  return value > 0 ? value : refuse(notPositive);
}

export function doubleOr(text: Slice, refusal: string): number {
  return parseDouble(text) ?? refuse(refusal);
}

/** -1 if no argument from `from` on is that word. */
export function indexOfWord(args: Args, word: string, from: number): number {
  for (let i = from; i < args.length; i++) if (args[i].is(word)) return i;
  return -1;
}

/** The reply of an INFO command, whose names are simple strings. */
export function replyFields({ reply }: Call, fields: Record<string, Int64 | null>): void {
  const entries = Object.entries(fields);
  reply.map(entries.length);
  for (const [name, value] of entries) {
    reply.status(name);
    if (value === null) reply.null();
    else reply.integer(value);
  }
}

/** A boolean for each item after the key. */
export function replyEachHas(
  { reply }: Call,
  args: Args,
  set: { has(item: Slice): boolean } | undefined,
): void {
  reply.array(args.length - 2);
  for (let i = 2; i < args.length; i++) reply.boolean(set?.has(args[i]) ?? false);
}

/** An integer for each item after the key. */
export function replyEachCount({ reply }: Call, args: Args, sketch: { count(item: Slice): number }): void {
  reply.array(args.length - 2);
  for (let i = 2; i < args.length; i++) reply.integer(sketch.count(args[i]));
}

/**
 * Replies with a list, to which `add` writes an element for each item from `first` on. An item that passes a limit gets
 * an error, which ends the list. Gives the index after the last item that was taken.
 */
export function addEach({ reply }: Call, args: Args, first: number, add: (item: Slice) => void): number {
  const mark = reply.defer();
  let next = first;
  try {
    for (; next < args.length; next++) add(args[next]);
  } catch (error) {
    reply.error(refusalFor(error));
  }
  reply.endArray(mark, Math.min(next + 1, args.length) - first);
  return next;
}
