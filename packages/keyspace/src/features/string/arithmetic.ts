import {
  addInt64,
  addLongDoubles,
  formatLongDouble,
  INT64_MAX,
  INT64_MIN,
  type Int64,
  isFiniteLongDouble,
  isLongDoubleBelow,
  LONG_DOUBLE_MAX,
  LONG_DOUBLE_ZERO,
  type LongDouble,
  negateLongDouble,
  parseInt64,
  parseLongDouble,
  Slice,
} from '@russet/bytes/internals';
import type { ReplyWriter } from '@russet/resp';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';
import { type CommandError, failure } from '../../errors';
import { storeFloat, storeInteger } from './counters';

/** All that differs between INCREX on integers and on floats. */
export interface Arithmetic<Value> {
  zero: Value;
  min: Value;
  max: Value;
  event: string;
  /** For when the distance from the old value to the new cannot be represented. */
  tooFar: CommandError;
  /** `subject` names the text in an error. */
  parse(text: Slice, subject: string): Value;
  isFinite(value: Value): boolean;
  isBelow(a: Value, b: Value): boolean;
  /** Undefined on overflow. */
  add(a: Value, b: Value): Value | undefined;
  negate(value: Value): Value;
  store(db: Database, key: Slice, old: Entry | undefined, value: Value): Entry;
  reply(reply: ReplyWriter, value: Value): void;
}

function refuse(subject: string, expected: string): never {
  throw failure(`${subject} is not ${expected}`);
}

export const INTEGERS: Arithmetic<Int64> = {
  zero: 0,
  min: INT64_MIN,
  max: INT64_MAX,
  event: 'incrby',
  tooFar: failure('applied increment would overflow'),
  parse: (text, subject) => parseInt64(text) ?? refuse(subject, 'an integer or out of range'),
  isFinite: () => true,
  isBelow: (a, b) => a < b,
  add: addInt64,
  negate: (value) => -value,
  store: storeInteger,
  reply: (reply, value) => reply.integer(value),
};

export const FLOATS: Arithmetic<LongDouble> = {
  zero: LONG_DOUBLE_ZERO,
  min: negateLongDouble(LONG_DOUBLE_MAX),
  max: LONG_DOUBLE_MAX,
  event: 'incrbyfloat',
  tooFar: failure('applied increment would be Infinity'),
  parse: (text, subject) => parseLongDouble(text) ?? refuse(subject, 'a valid float'),
  isFinite: isFiniteLongDouble,
  isBelow: isLongDoubleBelow,
  add: addLongDoubles,
  negate: negateLongDouble,
  store: (db, key, old, value) => storeFloat(db, key, old, Slice.fromLatin1(formatLongDouble(value))),
  reply: (reply, value) => reply.doubleText(formatLongDouble(value)),
};
