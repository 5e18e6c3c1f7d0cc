import type { Int64, Slice } from '@russet/bytes';
import { addTime, int64Argument, invalidExpireTime } from '../../arguments';
import { SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';

export enum Option {
  Ex = 1 << 0,
  Px = 1 << 1,
  Nx = 1 << 2,
  Xx = 1 << 3,
  Get = 1 << 4,
  KeepTtl = 1 << 5,
  Persist = 1 << 6,
  ExAt = 1 << 7,
  PxAt = 1 << 8,
  IfEq = 1 << 9,
  IfNe = 1 << 10,
  IfDigestEq = 1 << 11,
  IfDigestNe = 1 << 12,

  Existence = Nx | Xx,
  Expiry = Ex | Px | ExAt | PxAt,
  Lifetime = Expiry | KeepTtl | Persist,
  Comparison = IfEq | IfNe | IfDigestEq | IfDigestNe,
}

/** By bit, the commonest first. */
const WORDS = 'ex px nx xx get keepttl persist exat pxat ifeq ifne ifdeq ifdne'.split(' ');

export const EXPIRY_SYNTAX =
  'EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds';
export const COMPARISON_SYNTAX = 'IFEQ value | IFNE value | IFDEQ digest | IFDNE digest';

/** The option that a word names, or 0. */
export function optionNamed(word: Slice): number {
  for (let bit = 0; bit < WORDS.length; bit++) if (word.is(WORDS[bit])) return 1 << bit;
  return 0;
}

/** The options that may not come before this one. An option may always be repeated. */
function rivalsOf(option: number): number {
  if (option & Option.Lifetime) return Option.Lifetime ^ option;
  if (option & Option.Existence) return Option.Existence ^ option;
  return option & Option.Comparison ? (Option.Existence | Option.Comparison) ^ option : 0;
}

/** The options of SET, GETEX and MSETEX. */
export class Options {
  given = 0;
  /** The argument of the `Expiry` option. */
  time: Slice;
  /** The argument of the `Comparison` option. */
  comparand: Slice;

  constructor(args: Slice[], from: number, allowed: number) {
    // Not a constant slice: should the class of slices change, V8 would try to compile with that one for ever.
    this.time = this.comparand = args[0];
    for (let i = from; i < args.length; i++) {
      const option = optionNamed(args[i]) & allowed;
      if (option === 0 || this.has(rivalsOf(option))) throw SYNTAX_ERROR;
      this.given |= option;
      if (!(option & (Option.Expiry | Option.Comparison))) continue;
      if (++i === args.length) throw SYNTAX_ERROR;
      if (option & Option.Expiry) this.time = args[i];
      else this.comparand = args[i];
    }
  }

  has(options: number): boolean {
    return (this.given & options) !== 0;
  }

  deadline(client: Client): Int64 | undefined {
    return this.has(Option.Expiry) ? deadlineArgument(client, this.given, this.time) : undefined;
  }
}

/** Reads the argument of the `Expiry` option among `options`. */
export function deadlineArgument(client: Client, options: number, text: Slice): Int64 {
  const amount = int64Argument(text);
  const base = options & (Option.Ex | Option.Px) ? client.core.now : 0;
  const deadline = addTime(base, amount, options & (Option.Ex | Option.ExAt) ? 'seconds' : 'milliseconds');
  if (amount <= 0 || deadline === undefined) throw invalidExpireTime(client);
  return deadline;
}
