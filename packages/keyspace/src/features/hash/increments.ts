import {
  addInt64,
  FloatIncrement,
  INT64_TEXT_LENGTH,
  type Int64,
  Slice,
  wordAddressable,
  writeDecimal,
} from '@russet/bytes/internals';
import { HASH, NO_DEADLINE } from '@russet/containers/internals';
import { int64Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { Offer } from '../../catalog/offer';
import { failure, NOT_A_FLOAT } from '../../errors';
import { INFINITE_SUM } from '../string/counters';
import { fieldChanged, writeHash } from './access';

const FIELD_NOT_AN_INTEGER = failure('hash value is not an integer');

class Digits {
  private readonly text = new Slice(wordAddressable(INT64_TEXT_LENGTH));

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
  run(client, args) {
    const { core, db, reply } = client;
    const key = args[1];
    const field = args[2];
    const adder = core.reuse(FloatIncrement);
    const kind = adder.kindOf(args[3]);
    if (kind === 'invalid') throw NOT_A_FLOAT;
    if (kind === 'infinite') throw failure('value is NaN or Infinity');
    const hash = writeHash(db, key, field);
    const value = adder.add(hash?.read(field), args[3]);
    if (value === 'invalid') throw failure('hash value is not a float');
    if (value === 'infinite') throw INFINITE_SUM;
    const target = hash ?? db.writeOrCreate(key, HASH);
    target.set(field, value, true);
    fieldChanged(db, key, 'hincrbyfloat', field);
    reply.bulk(value);
    if (!core.feed.isActive) return;
    // The result, since another machine may round the sum differently.
    const deadline = target.deadlineOf(field) ?? NO_DEADLINE;
    if (deadline === NO_DEADLINE) {
      client.propagate('HSET', key, field, value);
    } else if (core.use(Offer).predates('8.0.0')) {
      client.propagate('HSET', key, field, value);
      client.propagate('HPEXPIREAT', key, deadline, 'FIELDS', 1, field);
    } else {
      client.propagate('HSETEX', key, 'KEEPTTL', 'FIELDS', 1, field, value);
    }
  },
};

export const incrementCommands = [increment, incrementByFloat];
