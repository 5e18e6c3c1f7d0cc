import { allocating, Slice } from '@russet/bytes/internals';
import type { ReplyWriter } from '@russet/resp';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keysFrom } from '../../catalog/key-specs';
import type { ReadonlyEntry } from '../../data/entry';
import { failure, SYNTAX_ERROR } from '../../errors';

/** A stretch that both strings share, by where it starts in each. */
interface Match {
  inA: number;
  inB: number;
  length: number;
}

/** Redis's table has this many bytes for each pair of positions. Its limit on the table also bounds our time. */
const REDIS_CELL_BYTES = 4;

/** For each pair of unequal bytes, whether a longer subsequence remains without A's than without B's. */
function choices(a: Uint8Array, b: Uint8Array): Uint8Array {
  const dropsA = allocating(() => new Uint8Array(a.length * b.length));
  const lengths = allocating(() => new Int32Array(b.length));
  for (let i = 0, cell = 0; i < a.length; i++) {
    for (let j = 0, left = 0, diagonal = 0; j < b.length; j++, cell++) {
      const above = lengths[j];
      dropsA[cell] = above > left ? 1 : 0;
      left = a[i] === b[j] ? diagonal + 1 : Math.max(above, left);
      lengths[j] = left;
      diagonal = above;
    }
  }
  return dropsA;
}

/** The longest common subsequence, last match first. */
function matchesOf(a: Uint8Array, b: Uint8Array): Match[] {
  const dropsA = choices(a, b);
  const matches: Match[] = [];
  for (let i = a.length - 1, j = b.length - 1; i >= 0 && j >= 0; ) {
    let length = 0;
    for (; i >= 0 && j >= 0 && a[i] === b[j]; i--, j--) length++;
    if (length > 0) matches.push({ inA: i + 1, inB: j + 1, length });
    else if (dropsA[i * b.length + j]) i--;
    else j--;
  }
  return matches;
}

function parseOptions(args: Slice[]) {
  const options = { length: false, indexes: false, matchLengths: false, minMatchLength: 0 };
  for (let i = 3; i < args.length; i++) {
    if (args[i].is('len')) options.length = true;
    else if (args[i].is('idx')) options.indexes = true;
    else if (args[i].is('withmatchlen')) options.matchLengths = true;
    else if (args[i].is('minmatchlen') && i + 1 < args.length)
      options.minMatchLength = integerArgument(args[++i]);
    else throw SYNTAX_ERROR;
  }
  if (options.length && options.indexes)
    throw failure('If you want both the length and indexes, please just use IDX.');
  return options;
}

function bytesOf(entry: ReadonlyEntry | undefined): Uint8Array {
  if (entry === undefined) return new Uint8Array(0);
  if (entry.type !== 'string') throw failure('The specified keys must contain string values');
  return entry.string().view();
}

function replyMatches(reply: ReplyWriter, matches: Match[], withLengths: boolean): void {
  reply.array(matches.length);
  for (const { inA, inB, length } of matches) {
    reply.array(withLengths ? 3 : 2);
    for (const start of [inA, inB]) {
      reply.array(2);
      reply.integer(start);
      reply.integer(start + length - 1);
    }
    if (withLengths) reply.integer(length);
  }
}

function joined(a: Uint8Array, matches: Match[], total: number): Slice {
  const text = new Uint8Array(total);
  for (const { inA, length } of matches) {
    total -= length;
    text.set(a.subarray(inA, inA + length), total);
  }
  return new Slice(text);
}

export const lcs: CommandSpec = {
  name: 'lcs',
  since: '7.0.0',
  arity: -3,
  flags: 'readonly',
  keys: [keysFrom(1, 'RO access', { last: 1 })],
  syntax: 'key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]',
  reply: 'IDX: [text, [[int, int], [int, int], ...int[]][], text, int]; LEN: int; text',
  summary: 'Finds the longest common subsequence of two strings.',
  run({ core, db, reply }, args) {
    const [a, b] = [db.read(args[1]), db.read(args[2])].map(bytesOf);
    const options = parseOptions(args);
    if ((a.length + 1) * (b.length + 1) * REDIS_CELL_BYTES > core.requestLimits.maxBulkLength) {
      throw failure('Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');
    }
    const matches = matchesOf(a, b);
    const total = matches.reduce((sum, { length }) => sum + length, 0);
    if (options.length) return reply.integer(total);
    if (!options.indexes) return reply.bulk(joined(a, matches, total));
    const longEnough = matches.filter(({ length }) => length >= options.minMatchLength);
    reply.map(2);
    reply.text('matches');
    replyMatches(reply, longEnough, options.matchLengths);
    reply.text('len');
    reply.integer(total);
  },
};
