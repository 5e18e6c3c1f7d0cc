import {
  addInt64,
  decimalLength,
  FloatIncrement,
  INT64_MIN,
  type Int64,
  type Slice,
  writeDecimal,
} from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import { int64Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';
import { EventClass } from '../../data/events';
import { failure, NOT_A_FLOAT } from '../../errors';
import type { Client } from '../../runtime/client';

const OVERFLOW = failure('increment or decrement would overflow');
export const INFINITE_SUM = failure('increment would produce NaN or Infinity');

export const COUNTER = { flags: 'write denyoom fast', keys: [keyAt(1, 'RW access update')] };

/** Room for a counter's new text. An existing key keeps its deadline, and does not count as overwritten. */
function roomFor(
  db: Database,
  key: Slice,
  entry: Entry | undefined,
  encoding: Encoding,
  length: number,
): Entry {
  entry?.holdBytes(encoding, length);
  return entry ?? db.set(key, encoding, length);
}

export function storeInteger(db: Database, key: Slice, old: Entry | undefined, value: Int64): Entry {
  const entry = roomFor(db, key, old, Encoding.String, decimalLength(value));
  writeDecimal(entry.bytes, entry.start, value);
  return entry;
}

export function storeFloat(db: Database, key: Slice, old: Entry | undefined, text: Slice): Entry {
  const entry = roomFor(db, key, old, Encoding.TextString, text.length);
  text.copyTo(entry.bytes, entry.start);
  return entry;
}

function increment({ db, reply }: Client, key: Slice, amount: Int64): void {
  const entry = db.write(key);
  const sum = addInt64(entry === undefined ? 0 : int64Argument(entry.string()), amount);
  if (sum === undefined) throw OVERFLOW;
  storeInteger(db, key, entry, sum);
  db.changed(key, EventClass.String, 'incrby');
  reply.integer(sum);
}

const incr: CommandSpec = {
  ...COUNTER,
  name: 'incr',
  since: '1.0.0',
  arity: 2,
  syntax: 'key',
  reply: 'int',
  summary: 'Adds 1 to an integer. A missing key counts as 0.',
  run: (client, args) => increment(client, args[1], 1),
};

const decr: CommandSpec = {
  ...COUNTER,
  name: 'decr',
  since: '1.0.0',
  arity: 2,
  syntax: 'key',
  reply: 'int',
  summary: 'Takes 1 from an integer. A missing key counts as 0.',
  run: (client, args) => increment(client, args[1], -1),
};

const incrby: CommandSpec = {
  ...COUNTER,
  name: 'incrby',
  since: '1.0.0',
  arity: 3,
  syntax: 'key increment',
  reply: 'int',
  summary: 'Adds to an integer. A missing key counts as 0.',
  run: (client, args) => increment(client, args[1], int64Argument(args[2])),
};

const decrby: CommandSpec = {
  ...COUNTER,
  name: 'decrby',
  since: '1.0.0',
  arity: 3,
  syntax: 'key decrement',
  reply: 'int',
  summary: 'Takes from an integer. A missing key counts as 0.',
  run(client, args) {
    const amount = int64Argument(args[2]);
    if (amount === INT64_MIN) throw failure('decrement would overflow');
    increment(client, args[1], -amount);
  },
};

const incrbyfloat: CommandSpec = {
  ...COUNTER,
  name: 'incrbyfloat',
  since: '2.6.0',
  arity: 3,
  syntax: 'key increment',
  reply: 'text',
  summary: 'Adds to a decimal number, in 80-bit floating point.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    const entry = db.write(key);
    const text = client.core.reuse(FloatIncrement).add(entry?.string(), args[2]);
    if (text === 'invalid') throw NOT_A_FLOAT;
    if (text === 'infinite') throw INFINITE_SUM;
    storeFloat(db, key, entry, text);
    reply.bulk(text);
    db.changed(key, EventClass.String, 'incrbyfloat');
    // A replica on another processor might round otherwise.
    if (client.core.feed.isActive) client.propagate('SET', key, text, 'KEEPTTL');
  },
};

export const counterCommands = [incr, decr, incrby, decrby, incrbyfloat];
