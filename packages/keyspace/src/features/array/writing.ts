import type { Slice } from '@russet/bytes';
import { ARRAY, indexPlus, type SparseArray } from '@russet/containers/internals';
import { int64Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, wrongArity } from '../../errors';
import type { Client } from '../../runtime/client';
import { checkIndexes, indexArgument, isPastLastIndex, replyIndex, unsignedArgument, WRITE } from './access';

const DELETE_KEYS = [keyAt(1, 'RW delete')];

const set: CommandSpec = {
  ...WRITE,
  name: 'arset',
  arity: -4,
  syntax: 'key index value [value ...]',
  reply: 'int',
  summary: 'Writes values at an index of an array and those after it, and counts the holes filled.',
  run({ db, reply }, args) {
    const index = indexArgument(args[2]);
    if (isPastLastIndex(indexPlus(index, args.length - 4))) throw failure('array index overflow');
    reply.integer(db.writeOrCreate(args[1], ARRAY).array.putRun(index, args, 3));
    db.changed(args[1], EventClass.Array, 'arset', args.length - 3);
  },
};

const setMany: CommandSpec = {
  ...WRITE,
  name: 'armset',
  arity: -4,
  syntax: 'key index value [index value ...]',
  reply: 'int',
  summary: 'Writes each value at its own index, and counts the holes filled.',
  run({ db, reply }, args) {
    if (args.length % 2 !== 0) throw wrongArity('armset');
    checkIndexes(args, 2);
    const { array } = db.writeOrCreate(args[1], ARRAY);
    const { size } = array;
    for (let i = 2; i < args.length; i += 2) array.put(indexArgument(args[i]), args[i + 1]);
    reply.integer(array.size - size);
    db.changed(args[1], EventClass.Array, 'armset', args.length / 2 - 1);
  },
};

const insert: CommandSpec = {
  ...WRITE,
  name: 'arinsert',
  arity: -3,
  syntax: 'key value [value ...]',
  reply: 'int | text',
  summary: 'Writes values after the latest insert, and returns the index of the last.',
  run({ db, reply }, args) {
    const { array } = db.writeOrCreate(args[1], ARRAY);
    const last = indexPlus(array.nextIndex, args.length - 3);
    if (isPastLastIndex(last)) throw failure('insert index overflow');
    array.putRun(array.nextIndex, args, 2);
    array.nextIndex = indexPlus(last, 1);
    replyIndex(reply, last);
    db.changed(args[1], EventClass.Array, 'arinsert', args.length - 2);
  },
};

const INVALID_SIZE = failure('invalid size');

const ring: CommandSpec = {
  ...WRITE,
  name: 'arring',
  arity: -4,
  flags: 'write denyoom',
  syntax: 'key size value [value ...]',
  reply: 'int',
  summary: 'Inserts values into a ring of a size, over the oldest, and returns the index of the last.',
  run({ db, reply }, args) {
    const size = int64Argument(args[2], INVALID_SIZE);
    if (size <= 0) throw failure('size must be positive');
    reply.integer(db.writeOrCreate(args[1], ARRAY).array.putInRing(size, args, 3));
    db.changed(args[1], EventClass.Array, 'arring', args.length - 3);
  },
};

const seek: CommandSpec = {
  ...WRITE,
  name: 'arseek',
  arity: 3,
  flags: 'write fast',
  syntax: 'key index',
  reply: 'int',
  summary: 'Sets the index of the next insert.',
  run({ db, reply }, args) {
    const index = unsignedArgument(args[2]);
    const array = db.write(args[1])?.as(ARRAY).array;
    if (array === undefined) return reply.integer(0);
    array.nextIndex = index;
    reply.integer(1);
    db.changed(args[1], EventClass.Array, 'arseek');
  },
};

function remove(
  { db, reply }: Client,
  args: Slice[],
  event: string,
  cut: (array: SparseArray, args: Slice[]) => void,
): void {
  checkIndexes(args);
  const array = db.write(args[1])?.as(ARRAY).array;
  const before = array?.size ?? 0;
  if (array !== undefined) cut(array, args);
  const left = array?.size ?? 0;
  reply.integer(before - left);
  if (left < before) db.changed(args[1], EventClass.Array, event, before - left);
  if (left < before && left === 0) db.deleteEmptied(args[1]);
}

function cutIndexes(array: SparseArray, args: Slice[]): void {
  for (let i = 2; i < args.length; i++) {
    const index = indexArgument(args[i]);
    if (array.holds(index)) array.cut(index, index);
  }
}

function cutRanges(array: SparseArray, args: Slice[]): void {
  for (let i = 2; i < args.length; i += 2) array.cut(indexArgument(args[i]), indexArgument(args[i + 1]));
}

const del: CommandSpec = {
  ...WRITE,
  name: 'ardel',
  arity: -3,
  flags: 'write fast',
  keys: DELETE_KEYS,
  syntax: 'key index [index ...]',
  reply: 'int',
  summary: 'Removes the elements at some indexes, leaving holes.',
  run: (client, args) => remove(client, args, 'ardel', cutIndexes),
};

const delRange: CommandSpec = {
  ...WRITE,
  name: 'ardelrange',
  arity: -4,
  flags: 'write',
  keys: DELETE_KEYS,
  syntax: 'key start end [start end ...]',
  reply: 'int',
  summary: 'Removes the elements in some ranges, leaving holes.',
  run(client, args) {
    if (args.length % 2 !== 0) throw wrongArity('ardelrange');
    remove(client, args, 'ardelrange', cutRanges);
  },
};

export const writingCommands = [set, setMany, insert, ring, seek, del, delRange];
