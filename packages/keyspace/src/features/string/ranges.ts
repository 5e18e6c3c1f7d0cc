import type { Int64 } from '@russet/bytes';
import { int64Argument, integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure } from '../../errors';
import { makeRaw, maxStringLength, paddedString } from './in-place';

const TOO_LONG = failure('string exceeds maximum allowed size (proto-max-bulk-len)');

/** Negative indexes count from the end, and stop at the start. */
export function fromStart(index: Int64, length: number): number {
  return index < 0 ? Math.max(0, length + Number(index)) : Number(index);
}

/** Such a range stays empty even when both its ends stop at the start. */
export function isReversedFromEnd(start: Int64, end: Int64): boolean {
  return start < 0 && start > end;
}

const getrange: CommandSpec = {
  name: 'getrange',
  since: '2.4.0',
  arity: 4,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key start end',
  reply: 'text',
  summary: 'Reads the bytes of a string from one index to another, both included.',
  run({ db, reply }, args) {
    const start = int64Argument(args[2]);
    const end = int64Argument(args[3]);
    const value = db.read(args[1])?.string();
    if (value === undefined || isReversedFromEnd(start, end)) return reply.text('');
    const to = Math.min(fromStart(end, value.length) + 1, value.length);
    const from = Math.min(fromStart(start, value.length), to);
    reply.bulkBytes(value.bytes, value.start + from, value.start + to);
  },
};

const substr: CommandSpec = {
  ...getrange,
  name: 'substr',
  since: '1.0.0',
  summary: 'The old name of GETRANGE.',
};

const setrange: CommandSpec = {
  name: 'setrange',
  since: '2.2.0',
  arity: 4,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key offset value',
  reply: 'int',
  summary: 'Overwrites a string from an offset, padding it with zeros up to there.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    const offset = integerArgument(args[2]);
    const patch = args[3];
    if (offset < 0) throw failure('offset is out of range');
    const old = db.write(key);
    const oldLength = old?.string().length ?? 0;
    if (patch.length === 0) return reply.integer(oldLength);
    if (offset + patch.length > maxStringLength(client)) throw TOO_LONG;
    const entry = paddedString(db, key, old, offset, offset + patch.length);
    patch.copyTo(entry.bytes, entry.start + offset);
    reply.integer(entry.length);
    db.changed(key, EventClass.String, 'setrange');
  },
};

const append: CommandSpec = {
  name: 'append',
  since: '2.0.0',
  arity: 3,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW insert')],
  syntax: 'key value',
  reply: 'int',
  summary: 'Adds bytes to the end of a string.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    const suffix = args[2];
    const entry = db.write(key);
    const length = (entry?.string().length ?? 0) + suffix.length;
    if (entry === undefined) {
      db.setString(key, suffix);
    } else {
      if (length > maxStringLength(client)) throw TOO_LONG;
      makeRaw(entry, length, entry.length);
      suffix.copyTo(entry.bytes, entry.end - suffix.length);
    }
    db.changed(key, EventClass.String, 'append');
    reply.integer(length);
  },
};

export const rangeCommands = [getrange, substr, setrange, append];
