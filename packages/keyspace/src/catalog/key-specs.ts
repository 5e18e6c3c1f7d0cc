import { parseInt64, type Slice } from '@russet/bytes';

/** Where a command's keys are, in the terms of COMMAND INFO. `flags` is a list such as `'RW access update'`. */
export interface KeySpec {
  flags: string;
  begin:
    | { type: 'index'; index: number }
    | { type: 'keyword'; keyword: string; from: number }
    | { type: 'unknown' };
  find: ({ type: 'range' } & Required<KeyRange>) | { type: 'keynum'; step: number } | { type: 'unknown' };
}

interface KeyRange {
  /** The last key: counted from the first, or if negative from the end of the arguments. */
  last?: number;
  step?: number;
  /** 2 means that only the first half of the remaining arguments are keys. */
  limit?: number;
}

export interface KeyUse {
  index: number;
  flags: string;
}

export function keyAt(index: number, flags: string): KeySpec {
  return keysFrom(index, flags, { last: 0 });
}

export function keysFrom(
  index: number,
  flags: string,
  { last = -1, step = 1, limit = 0 }: KeyRange = {},
): KeySpec {
  return { flags, begin: { type: 'index', index }, find: { type: 'range', last, step, limit } };
}

/** The argument at `index` says how many keys follow it. */
export function keysCountedAt(index: number, flags: string, step = 1): KeySpec {
  return { flags, begin: { type: 'index', index }, find: { type: 'keynum', step } };
}

/** Keys after a keyword that is looked for from `from` on, or if that is negative, backwards. */
export function keysAfter(keyword: string, from: number, flags: string, range?: KeyRange): KeySpec {
  return { ...keysFrom(0, flags, range), begin: { type: 'keyword', keyword, from } };
}

/** The command then needs its own `findKeys`. */
export function unknownKeys(flags: string): KeySpec {
  return { flags, begin: { type: 'unknown' }, find: { type: 'unknown' } };
}

/** Undefined if the arguments contradict the specs. */
export function findKeysBySpecs(specs: readonly KeySpec[], args: Slice[]): KeyUse[] | undefined {
  const uses: KeyUse[] = [];
  for (const { flags, begin, find } of specs) {
    let first = firstIndex(begin, args);
    if (first === undefined || find.type === 'unknown') continue;
    let last: number;
    if (find.type === 'keynum') {
      const count = first < args.length ? parseInt64(args[first++]) : undefined;
      if (count === undefined || count < 0) return undefined;
      last = first + (Number(count) - 1) * find.step;
    } else if (find.last >= 0) {
      last = first + find.last;
    } else {
      last =
        (find.limit === 0 ? args.length : first + Math.floor((args.length - first) / find.limit)) + find.last;
    }
    if (last >= args.length) return undefined;
    for (let index = first; index <= last; index += find.step) uses.push({ index, flags });
  }
  return uses;
}

function firstIndex(begin: KeySpec['begin'], args: Slice[]): number | undefined {
  if (begin.type !== 'keyword') return begin.type === 'index' ? begin.index : undefined;
  const keyword = begin.keyword.toLowerCase();
  const step = begin.from < 0 ? -1 : 1;
  for (
    let at = begin.from < 0 ? args.length + begin.from : begin.from;
    at > 0 && at < args.length - 1;
    at += step
  ) {
    if (args[at].is(keyword)) return at + 1;
  }
  return undefined;
}
