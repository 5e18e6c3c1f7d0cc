import { copyBytes, Slice, spareBytes, spareInts } from '@russet/bytes/internals';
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

/** Positions in B to a word, which leaves room for a carry. */
const WORD_BITS = 30;
const FULL_WORD = 2 ** WORD_BITS - 1;

/** Meant to be reused. */
class Table {
  /** For each byte, where it comes in the present word of B. */
  private readonly places = new Int32Array(256);
  private readonly words = spareInts();
  private readonly carries = spareBytes();
  readonly text = spareBytes();

  /**
   * Hyyro's bit-parallel form of the usual table. For each word of B and each byte of A, a bit is 0
   * where that byte of B makes the longest common subsequence longer.
   */
  fill(a: Slice, b: Slice): Int32Array {
    const { places } = this;
    const { bytes, start, length } = a;
    const words = this.words.take(length * Math.ceil(b.length / WORD_BITS));
    const carries = this.carries.take(length).fill(0, 0, length);
    for (let from = b.start, cell = 0; from < b.end && length > 0; from += WORD_BITS) {
      const to = Math.min(from + WORD_BITS, b.end);
      for (let at = from; at < to; at++) places[b.bytes[at]] |= 1 << (at - from);
      for (let i = 0, word = FULL_WORD; i < length; i++) {
        const equal = places[bytes[start + i]];
        const sum = (word + (word & equal) + carries[i]) | 0;
        carries[i] = sum >> WORD_BITS;
        word = (sum | (word & ~equal)) & FULL_WORD;
        words[cell++] = word;
      }
      for (let at = from; at < to; at++) places[b.bytes[at]] = 0;
    }
    return words;
  }
}

/** The longest common subsequence, last match first. */
function matchesOf(a: Slice, b: Slice, table: Table): Match[] {
  const words = table.fill(a, b);
  const matches: Match[] = [];
  for (let i = a.length - 1, j = b.length - 1; i >= 0 && j >= 0; ) {
    let length = 0;
    for (; i >= 0 && j >= 0 && a.bytes[a.start + i] === b.bytes[b.start + j]; i--, j--) length++;
    if (length > 0) matches.push({ inA: i + 1, inB: j + 1, length });
    else if ((words[((j / WORD_BITS) | 0) * a.length + i] >> (j % WORD_BITS)) & 1) j--;
    else i--;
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

function bytesOf(entry: ReadonlyEntry | undefined): Slice {
  if (entry === undefined) return new Slice();
  if (entry.type !== 'string') throw failure('The specified keys must contain string values');
  return entry.string();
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

function joined({ bytes, start }: Slice, matches: Match[], total: number, text: Uint8Array): Slice {
  let at = total;
  for (const { inA, length } of matches) {
    at -= length;
    copyBytes(bytes, start + inA, start + inA + length, text, at);
  }
  return new Slice(text, 0, total);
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
    const table = core.reuse(Table);
    const matches = matchesOf(a, b, table);
    const total = matches.reduce((sum, { length }) => sum + length, 0);
    if (options.length) return reply.integer(total);
    if (!options.indexes) return reply.bulk(joined(a, matches, total, table.text.take(total)));
    const longEnough = matches.filter(({ length }) => length >= options.minMatchLength);
    reply.map(2);
    reply.text('matches');
    replyMatches(reply, longEnough, options.matchLengths);
    reply.text('len');
    reply.integer(total);
  },
};
