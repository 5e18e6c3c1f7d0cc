import { INT64_MAX, type Int64 } from '@russet/bytes/internals';
import { LIST } from '@russet/containers/internals';
import { int64Argument, integerArgument, integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, NO_SUCH_KEY, SYNTAX_ERROR } from '../../errors';
import { finishRemoval } from './shared';

const OUT_OF_RANGE = failure('index out of range');
const LEAST_COUNT = -INT64_MAX;

const insert: CommandSpec = {
  name: 'linsert',
  since: '2.2.0',
  arity: 5,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW insert')],
  syntax: 'key <BEFORE | AFTER> pivot element',
  reply: 'int',
  summary: 'Inserts an element beside the first that equals a pivot.',
  run({ db, reply }, [, key, side, pivot, element]) {
    const after = side.is('after');
    if (!after && !side.is('before')) throw SYNTAX_ERROR;
    const list = db.write(key)?.as(LIST);
    if (list === undefined) return reply.integer(0);
    list.reserve(element.length, 1);
    if (!list.insertBeside(pivot, element, after)) return reply.integer(-1);
    reply.integer(list.length);
    db.changed(key, EventClass.List, 'linsert');
  },
};

/** Redis's LSET reads only these bits of its index, and a replica must change the same element. */
function low32Bits(index: Int64): number {
  return typeof index === 'number' ? index | 0 : Number(BigInt.asIntN(32, index));
}

const replace: CommandSpec = {
  name: 'lset',
  since: '1.0.0',
  arity: 4,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key index element',
  reply: 'ok',
  summary: 'Replaces the element at an index.',
  run({ db, reply }, [, key, indexText, element]) {
    const list = db.write(key)?.as(LIST);
    if (list === undefined) throw NO_SUCH_KEY;
    const index = list.resolve(low32Bits(int64Argument(indexText)));
    // Even for a wrong index, as OBJECT ENCODING shows in Redis.
    list.reserve(element.length, 1);
    if (index < 0) throw OUT_OF_RANGE;
    list.replace(index, element);
    list.shrink();
    db.changed(key, EventClass.List, 'lset');
    reply.ok();
  },
};

const remove: CommandSpec = {
  name: 'lrem',
  since: '1.0.0',
  arity: 4,
  flags: 'write',
  keys: [keyAt(1, 'RW delete')],
  syntax: 'key count element',
  reply: 'int',
  summary: 'Removes the first, the last or all elements that equal a value.',
  run({ db, reply }, args) {
    const count = integerBetween(args[2], LEAST_COUNT, INT64_MAX);
    const list = db.write(args[1])?.as(LIST);
    if (list === undefined) return reply.integer(0);
    const removed = list.removeEqual(args[3], Math.abs(count) || list.length, count < 0);
    if (removed > 0) finishRemoval(db, args[1], list, 'lrem', removed);
    reply.integer(removed);
  },
};

const trim: CommandSpec = {
  name: 'ltrim',
  since: '1.0.0',
  arity: 4,
  flags: 'write',
  keys: [keyAt(1, 'RW delete')],
  syntax: 'key start stop',
  reply: 'ok',
  summary: 'Keeps only the elements between two indexes.',
  run({ db, reply }, args) {
    const start = integerArgument(args[2]);
    const stop = integerArgument(args[3]);
    const list = db.write(args[1])?.as(LIST);
    if (list !== undefined) finishRemoval(db, args[1], list, 'ltrim', list.trim(start, stop));
    reply.ok();
  },
};

export const editingCommands = [insert, replace, remove, trim];
