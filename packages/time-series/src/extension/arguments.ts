// Redis looks for each option's name anywhere among the arguments, and passes over words that it does not know.

import { type Int64, parseDoubleLoosely, parseInt64, type Slice } from '@russet/bytes/internals';
import { ReplyError } from '@russet/keyspace';

export type Args = readonly Slice[];

const MINUS = 45;
const POINT = 46;
const ZERO = 48;

export function errorText(cause: string): string {
  return `ERR TSDB: ${cause}`;
}

export function refuse(cause: string): never {
  throw new ReplyError(errorText(cause));
}

export function refuseArity(args: Args): never {
  throw new ReplyError(`ERR wrong number of arguments for '${args[0].latin1().toLowerCase()}' command`);
}

/** -1 if the word, given in lower case, is not there. */
export function indexOf(args: Args, word: string, from: number): number {
  for (let i = from; i < args.length; i++) if (args[i].is(word)) return i;
  return -1;
}

export function integerAt(args: Args, index: number): Int64 | undefined {
  return index < args.length ? parseInt64(args[index]) : undefined;
}

/** Undefined for a negative one too. */
export function timeAt(args: Args, index: number): Int64 | undefined {
  const time = integerAt(args, index);
  return time !== undefined && time >= 0 ? time : undefined;
}

/** The value of a sample: a finite number as JSON writes them, or NaN. */
export function parseValue(text: Slice): number | undefined {
  const { bytes, start, end } = text;
  const first = bytes[start] === MINUS ? start + 1 : start;
  let at = afterDigits(text, first);
  if (at === first) return text.is('nan') || text.is('-nan') || text.is('+nan') ? Number.NaN : undefined;
  if (bytes[first] === ZERO && at > first + 1) return undefined;
  if (at < end && bytes[at] === POINT) {
    const fraction = at + 1;
    at = afterDigits(text, fraction);
    if (at === fraction) return undefined;
  }
  if (at < end && !/^e[+-]?\d+$/i.test(text.latin1().slice(at - start))) return undefined;
  const value = parseDoubleLoosely(text);
  return Number.isFinite(value) ? value : undefined;
}

function afterDigits({ bytes, end }: Slice, at: number): number {
  while (at < end && bytes[at] >= ZERO && bytes[at] <= ZERO + 9) at++;
  return at;
}
