import {
  addInt64,
  addLongDoubles,
  formatLongDouble,
  INT64_TEXT_LENGTH,
  type Int64,
  isFiniteLongDouble,
  LONG_DOUBLE_ZERO,
  parseLongDouble,
  Slice,
  writeDecimal,
} from '@russet/bytes/internals';
import { HASH, NO_DEADLINE } from '@russet/containers/internals';
import { int64Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { Offer } from '../../catalog/offer';
import { failure, NOT_A_FLOAT } from '../../errors';
import { fieldChanged, writeHash } from './access';

const FIELD_NOT_AN_INTEGER = failure('hash value is not an integer');

class Digits {
  private readonly text = new Slice(new Uint8Array(INT64_TEXT_LENGTH));

  of(value: Int64): Slice {
    this.text.end = writeDecimal(this.text.bytes, 0, value);
    return this.text;
  }
}

const increment: CommandSpec = {
  name: 'hincrby',
  since: '2.0.0',
  arity: 4,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW access update')],
  syntax: 'key field increment',
  reply: 'int',
  summary: "Adds an integer to a field's value, or to 0 if the field is new.",
  run({ core, db, reply }, args) {
    const key = args[1];
    const field = args[2];
    const amount = int64Argument(args[3]);
    const hash = writeHash(db, key, field);
    const text = hash?.read(field);
    const sum = addInt64(text === undefined ? 0 : int64Argument(text, FIELD_NOT_AN_INTEGER), amount);
    if (sum === undefined) throw failure('increment or decrement would overflow');
    (hash ?? db.writeOrCreate(key, HASH)).set(field, core.reuse(Digits).of(sum), true);
    fieldChanged(db, key, 'hincrby', field);
    reply.integer(sum);
  },
};

const incrementByFloat: CommandSpec = {
  ...increment,
  name: 'hincrbyfloat',
  since: '2.6.0',
  reply: 'text',
  summary: "Adds a decimal number to a field's value, or to 0 if the field is new.",
  run(client, [, key, field, amountText]) {
    const { db, reply } = client;
    const amount = parseLongDouble(amountText);
    if (amount === undefined) throw NOT_A_FLOAT;
    if (!isFiniteLongDouble(amount)) throw failure('value is NaN or Infinity');
    const hash = writeHash(db, key, field);
    const text = hash?.read(field);
    const current = text === undefined ? LONG_DOUBLE_ZERO : parseLongDouble(text);
    if (current === undefined) throw failure('hash value is not a float');
    const sum = addLongDoubles(current, amount);
    if (sum === undefined) throw failure('increment would produce NaN or Infinity');
    const value = Slice.fromLatin1(formatLongDouble(sum));
    const target = hash ?? db.writeOrCreate(key, HASH);
    target.set(field, value, true);
    fieldChanged(db, key, 'hincrbyfloat', field);
    // The result, since another machine may round the sum differently.
    const deadline = target.deadlineOf(field) ?? NO_DEADLINE;
    if (deadline === NO_DEADLINE) {
      client.propagate('HSET', key, field, value);
    } else if (client.core.use(Offer).predates('8.0.0')) {
      client.propagate('HSET', key, field, value);
      client.propagate('HPEXPIREAT', key, deadline, 'FIELDS', 1, field);
    } else {
      client.propagate('HSETEX', key, 'KEEPTTL', 'FIELDS', 1, field, value);
    }
    reply.bulk(value);
  },
};

export const incrementCommands = [increment, incrementByFloat];
