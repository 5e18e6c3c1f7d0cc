import type { Int64 } from '@russet/bytes';
import {
  indexDistance,
  indexPlus,
  powerOfTwoFrom,
  type ReadonlySparseArray,
} from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { failure, NO_SUCH_KEY, SYNTAX_ERROR, wrongArity } from '../../errors';
import type { Client } from '../../runtime/client';
import { cursorOf, FAST_READ, indexArgument, isPastLastIndex, READ, readArray, replyIndex } from './access';

/** Holes cost nothing to have, so a reply that lists them needs a limit. */
const MAX_RANGE = 1_000_000;

/** What is at `count` indexes in a row, upwards or downwards. */
function replyRun(
  client: Client,
  array: ReadonlySparseArray | undefined,
  first: Int64,
  count: number,
  step: number,
): void {
  const cursor = cursorOf(client);
  for (let i = 0; i < count; i++)
    client.reply.bulkOrNull(array && cursor.read(array, indexPlus(first, i * step)));
}

const get: CommandSpec = {
  ...FAST_READ,
  name: 'arget',
  arity: 3,
  syntax: 'key index',
  reply: 'text?',
  summary: 'Returns the element at an index of an array.',
  run(client, args) {
    const array = readArray(client, args[1]);
    const index = indexArgument(args[2]);
    client.reply.bulkOrNull(array && cursorOf(client).read(array, index));
  },
};

const getMany: CommandSpec = {
  ...FAST_READ,
  name: 'armget',
  arity: -3,
  syntax: 'key index [index ...]',
  reply: 'text?[]',
  summary: 'Returns the elements at several indexes.',
  run(client, args) {
    const array = readArray(client, args[1]);
    const cursor = cursorOf(client);
    client.reply.array(args.length - 2);
    for (let i = 2; i < args.length; i++) {
      const index = indexArgument(args[i]);
      client.reply.bulkOrNull(array && cursor.read(array, index));
    }
  },
};

const getRange: CommandSpec = {
  ...READ,
  name: 'argetrange',
  arity: 4,
  syntax: 'key start end',
  reply: 'text?[]',
  summary: 'Returns what is at each index of a range, with a null for a hole.',
  run(client, args) {
    const from = indexArgument(args[2]);
    const distance = indexDistance(from, indexArgument(args[3]));
    const array = readArray(client, args[1]);
    if (Math.abs(distance) >= MAX_RANGE) throw failure(`range exceeds maximum of ${MAX_RANGE} items`);
    client.reply.array(Math.abs(distance) + 1);
    replyRun(client, array, from, Math.abs(distance) + 1, distance < 0 ? -1 : 1);
  },
};

const INVALID_COUNT = failure('invalid COUNT');

const lastItems: CommandSpec = {
  ...READ,
  name: 'arlastitems',
  arity: -3,
  syntax: 'key count [REV]',
  reply: 'text?[]',
  summary: 'Returns what is at the indexes that lead up to the latest insert, oldest first.',
  run(client, args) {
    const wanted = integerArgument(args[2], INVALID_COUNT);
    if (wanted <= 0) return client.reply.array(0);
    if (args.length > 4) throw wrongArity('arlastitems');
    if (args.length === 4 && !args[3].is('rev')) throw SYNTAX_ERROR;
    const array = readArray(client, args[1]);
    if (array === undefined) return client.reply.array(0);
    const count = Math.min(wanted, array.size);
    const end = array.nextIndex || array.length;
    // What does not fit below the latest insert comes from the top, as in a ring.
    const below = Math.min(count, Number(end));
    client.reply.array(count);
    if (args.length === 4) {
      replyRun(client, array, indexPlus(end, -1), below, -1);
      replyRun(client, array, indexPlus(array.length, -1), count - below, -1);
    } else {
      replyRun(client, array, indexPlus(array.length, below - count), count - below, 1);
      replyRun(client, array, indexPlus(end, -below), below, 1);
    }
  },
};

const length: CommandSpec = {
  ...FAST_READ,
  name: 'arlen',
  arity: 2,
  syntax: 'key',
  reply: 'int | text',
  summary: "Returns one more than an array's highest index.",
  run: (client, args) => replyIndex(client.reply, readArray(client, args[1])?.length ?? 0),
};

const count: CommandSpec = {
  ...length,
  name: 'arcount',
  reply: 'int',
  summary: "Counts an array's elements.",
  run: (client, args) => client.reply.integer(readArray(client, args[1])?.size ?? 0),
};

const next: CommandSpec = {
  ...FAST_READ,
  name: 'arnext',
  arity: 2,
  syntax: 'key',
  reply: 'int | text?',
  summary: 'Returns the index that ARINSERT would write at, or null if none is left.',
  run(client, args) {
    const index = readArray(client, args[1])?.nextIndex ?? 0;
    if (isPastLastIndex(index)) client.reply.null();
    else replyIndex(client.reply, index);
  },
};

function replyShapes(reply: ReplyWriter, { directory }: ReadonlySparseArray): void {
  let dense = 0;
  let denseSlots = 0;
  let denseElements = 0;
  let sparseSlots = 0;
  for (const { isDense, capacity, count } of directory) {
    dense += isDense ? 1 : 0;
    denseElements += isDense ? count : 0;
    if (isDense) denseSlots += capacity;
    else sparseSlots += capacity;
  }
  const sparse = directory.size - dense;
  replyIntegers(reply, { 'dense-slices': dense, 'sparse-slices': sparse });
  for (const [name, ratio] of [
    ['avg-dense-size', denseSlots / dense],
    ['avg-dense-fill', denseElements / denseSlots],
    ['avg-sparse-size', sparseSlots / sparse],
  ] as const) {
    reply.text(name);
    reply.double(ratio || 0);
  }
}

function replyIntegers(reply: ReplyWriter, fields: Record<string, Int64>): void {
  for (const name in fields) {
    reply.text(name);
    replyIndex(reply, fields[name]);
  }
}

const info: CommandSpec = {
  ...READ,
  name: 'arinfo',
  arity: -2,
  syntax: 'key [FULL]',
  reply: '(text | int)[]',
  summary: "Describes an array's size and slices.",
  run(client, args) {
    const isFull = args.length > 2;
    if (isFull && (args.length > 3 || !args[2].is('full'))) throw SYNTAX_ERROR;
    const array = readArray(client, args[1]);
    if (array === undefined) throw NO_SUCH_KEY;
    const { size, length, nextIndex, directory } = array;
    client.reply.map(isFull ? 12 : 7);
    replyIntegers(client.reply, {
      count: size,
      len: length,
      'next-insert-index': isPastLastIndex(nextIndex) ? 0 : nextIndex,
      slices: directory.size,
      'directory-size':
        directory.tableCapacity || powerOfTwoFrom(Math.ceil(Number(length) / directory.sliceSize)),
      'super-dir-entries': directory.tables,
      'slice-size': directory.sliceSize,
    });
    if (isFull) replyShapes(client.reply, array);
  },
};

export const readingCommands = [get, getMany, getRange, lastItems, length, count, next, info];
