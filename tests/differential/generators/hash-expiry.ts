// Fields that have expired and are still there: which commands hide them, delete them or bring them back.

import {
  between,
  command,
  counted,
  FAR_FUTURE,
  type Generator,
  keyOf,
  many,
  maybe,
  oneOf,
  options,
  sequence,
} from '../harness';

const key = keyOf('hash', 2);
const field = oneOf(...'abcd');
const pair = [field, between(0, 9)];
const fields = ['FIELDS', counted(field)];
const expiry = ['EXAT', oneOf(1, FAR_FUTURE, FAR_FUTURE + 1)];

export default {
  settings: { 'hash-max-listpack-entries': [0, 512] },
  setup: [command('DEBUG', 'SET-ACTIVE-EXPIRE', 0).intact()],
  dump: false,
  rules: [
    sequence([command('HPEXPIRE', key, 1, fields).intact(), command('DEBUG', 'SLEEP', 0.002).intact()], 2),
    command('HSET', key, many(pair)).weight(3),
    command(oneOf('HSETNX', 'HINCRBY', 'HINCRBYFLOAT'), key, pair).weight(2),
    command(oneOf('HGET', 'HEXISTS', 'HSTRLEN'), key, field),
    command(oneOf('HMGET', 'HDEL'), key, many(field, 1, 3)),
    command(oneOf('HLEN', 'EXISTS'), key).weight(2),
    command(oneOf('HGETALL', 'HKEYS'), key).compare('unordered'),
    command('HSCAN', key, 0, 'COUNT', 100).compare('unordered').intact(),
    command('HRANDFIELD', key, 9).compare('unordered').intact().weight(0.5),
    command(oneOf('HGETDEL', 'HPERSIST', 'HEXPIRETIME'), key, fields).weight(2),
    command('HEXPIREAT', key, oneOf(1, FAR_FUTURE), maybe(oneOf('NX', 'XX', 'GT', 'LT')), fields),
    command('HGETEX', key, oneOf([], expiry, 'PERSIST'), fields),
    command('HSETEX', key, options(oneOf('FNX', 'FXX'), oneOf(expiry, 'KEEPTTL')), 'FIELDS', counted(pair)),
  ],
} satisfies Generator;
