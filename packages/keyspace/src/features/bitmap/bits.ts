import { byteOf, countBits, findBit, getBit, type Slice, setBit } from '@russet/bytes/internals';
import { int64Argument, integerArgument, integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { maxStringLength, paddedString } from '../string/in-place';
import { fromStart, isReversedFromEnd } from '../string/ranges';

const BAD_OFFSET = failure('bit offset is not an integer or out of range');
const BAD_BIT = failure('bit is not an integer or out of range');
const BYTE = 8;

/** An offset in bits, given as a count of steps of `unit` bits. */
export function bitOffsetArgument(client: Client, text: Slice, unit = 1): number {
  const offset = integerArgument(text, BAD_OFFSET) * unit;
  if (offset < 0 || byteOf(offset) >= maxStringLength(client)) throw BAD_OFFSET;
  return offset;
}

/** The bits that one index of a range stands for. */
function unitArgument(word: Slice): number {
  if (word.is('bit')) return 1;
  if (word.is('byte')) return BYTE;
  throw SYNTAX_ERROR;
}

function firstBitOf(value: Slice, start: number, unit: number): number {
  return fromStart(start, (value.length * BYTE) / unit) * unit;
}

function lastBitOf(value: Slice, end: number, unit: number): number {
  return Math.min(firstBitOf(value, end, unit) + unit, value.length * BYTE) - 1;
}

const getbit: CommandSpec = {
  name: 'getbit',
  since: '2.2.0',
  arity: 3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key offset',
  reply: 'int',
  summary: 'Reads one bit of a string. Bits past its end are 0.',
  run(client, args) {
    const offset = bitOffsetArgument(client, args[2]);
    const value = client.db.read(args[1])?.string();
    client.reply.integer(value === undefined ? 0 : getBit(value, offset));
  },
};

const setbit: CommandSpec = {
  name: 'setbit',
  since: '2.2.0',
  arity: 4,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW access update')],
  syntax: 'key offset value',
  reply: 'int',
  summary: 'Writes one bit of a string, and gives what it was.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    const offset = bitOffsetArgument(client, args[2]);
    const bit = integerBetween(args[3], 0, 1, BAD_BIT);
    const entry = db.write(key);
    const grows = entry === undefined || entry.length <= byteOf(offset);
    const value = paddedString(db, key, entry, byteOf(offset), byteOf(offset) + 1).string();
    const oldBit = getBit(value, offset);
    setBit(value, offset, bit);
    if (grows || bit !== oldBit) db.changed(key, EventClass.String, 'setbit');
    reply.integer(oldBit);
  },
};

const bitcount: CommandSpec = {
  name: 'bitcount',
  since: '2.6.0',
  arity: -2,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key [start end [BYTE | BIT]]',
  additions: [{ since: '7.0.0', options: 'BYTE BIT' }],
  reply: 'int',
  summary: 'Counts the ones in a string, or in a range of it.',
  run({ db, reply }, args) {
    if (args.length === 3 || args.length > 5) throw SYNTAX_ERROR;
    const start = args.length > 2 ? int64Argument(args[2]) : 0;
    const end = args.length > 2 ? int64Argument(args[3]) : -1;
    const unit = args.length > 4 ? unitArgument(args[4]) : BYTE;
    const value = db.read(args[1])?.string();
    if (value === undefined || isReversedFromEnd(start, end)) return reply.integer(0);
    const first = firstBitOf(value, Number(start), unit);
    const last = lastBitOf(value, Number(end), unit);
    reply.integer(first > last ? 0 : countBits(value, first, last));
  },
};

const bitpos: CommandSpec = {
  name: 'bitpos',
  since: '2.8.7',
  arity: -3,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key bit [start [end [BYTE | BIT]]]',
  additions: [{ since: '7.0.0', options: 'BYTE BIT' }],
  reply: 'int',
  summary: 'Finds the first one or zero in a string, or in a range of it.',
  run({ db, reply }, args) {
    const bit = integerArgument(args[2]);
    if (bit !== 0 && bit !== 1) throw failure('The bit argument must be 1 or 0.');
    if (args.length > 6) throw SYNTAX_ERROR;
    const hasEnd = args.length > 4;
    const start = args.length > 3 ? integerArgument(args[3]) : 0;
    const unit = args.length > 5 ? unitArgument(args[5]) : BYTE;
    const end = hasEnd ? integerArgument(args[4]) : -1;
    const value = db.read(args[1])?.string();
    if (value === undefined) return reply.integer(bit === 1 ? -1 : 0);
    const first = firstBitOf(value, start, unit);
    const last = lastBitOf(value, end, unit);
    if (first > last) return reply.integer(-1);
    const found = findBit(value, bit, first, last);
    // A range with no stated end runs on into zeros.
    reply.integer(found < 0 && bit === 0 && !hasEnd ? last + 1 : found);
  },
};

export const bitCommands = [getbit, setbit, bitcount, bitpos];
