import {
  between,
  command,
  counted,
  edgeInteger,
  FAR_FUTURE,
  float,
  type Generator,
  integer,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  notInteger,
  oneOf,
  options,
  sequence,
  value,
} from '../harness';
import type { Tree } from '../harness/comparisons';

const key = keyOf('hash');
const refused = oneOf(-1, 2 ** 46, 2n ** 63n - 1n, 2n ** 63n, notInteger);
const seconds = mostly(between(FAR_FUTURE, FAR_FUTURE + 3), 0, 1, refused, 70_368_744_177, 70_368_744_178);
const milliseconds = mostly(between(FAR_FUTURE * 1000, FAR_FUTURE * 1000 + 3), 0, 1, refused, 2 ** 46 - 1);
const expiry = oneOf(['EXAT', seconds], ['PXAT', milliseconds]);
const condition = mostly(maybe(oneOf('NX', 'XX', 'GT', 'LT')), options('NX', 'XX', 'GT', 'LT', 'NX'));
const miscounted = oneOf(['FIELDS', integer, many(member, 0, 3)], 'FIELDS', []);
const fields = mostly(['FIELDS', counted(member, 1, 4)], miscounted);
const pairs = mostly(['FIELDS', counted([member, value])], miscounted);
const pattern = oneOf('*', '[a-d]', '?', '1*', '', '\\a');
const hugeCount = oneOf(2n ** 62n - 1n, 2n ** 62n, 2n ** 63n - 1n, -(2n ** 63n), notInteger);

/** The listpack inside a hash's DUMP payload; a table's order is free. */
function listpackOnly(reply: Tree): Tree {
  if (typeof reply !== 'string' || !reply.startsWith('bulk ')) return reply;
  const payload = reply.slice('bulk '.length);
  if (payload[0] === '\x19') return payload.slice(9, -8);
  return payload[0] === '\x10' ? payload : payload[0];
}

export default {
  settings: {
    'hash-max-listpack-entries': [0, 4, 12, 512],
    'hash-max-listpack-value': [3, 64, 400],
  },
  // Checked by a rule instead: Redis opens a listpackex with a deadline that may be out of date.
  dump: false,
  rules: [
    command('DUMP', key).compare(listpackOnly).weight(2),
    command(mostly('HSET', 'HMSET'), key, many([member, value])).weight(6),
    command('HSETNX', key, member, value),
    command(oneOf('HGET', 'HEXISTS', 'HSTRLEN'), key, member).weight(2),
    command('HMGET', key, many(member)),
    command('HLEN', key),
    command('HDEL', key, many(member)).weight(2),
    command('HGETDEL', key, fields),
    command('HGETALL', key).compare('unorderedPairs'),
    command(oneOf('HKEYS', 'HVALS'), key).compare('unordered'),
    command('HINCRBY', key, member, mostly(integer, edgeInteger)).weight(2),
    command('HINCRBYFLOAT', key, member, float).weight(2),
    command('HEXPIREAT', key, seconds, condition, fields).weight(2),
    command('HPEXPIREAT', key, milliseconds, condition, fields, mostly([], condition, fields)).weight(2),
    command(oneOf('HEXPIRE', 'HPEXPIRE'), key, oneOf(0, refused), condition, fields).intact(),
    command('HPERSIST', key, fields),
    command(oneOf('HEXPIRETIME', 'HPEXPIRETIME'), key, fields).weight(2),
    command(oneOf('HTTL', 'HPTTL'), key, fields).compare('timed'),
    command('HGETEX', key, oneOf([], expiry, expiry, 'PERSIST'), fields).weight(2),
    command('HGETEX', key, options(expiry, 'PERSIST', fields), options('KEEPTTL', fields, 'PXAT')),
    command('HSETEX', key, options(oneOf('FNX', 'FXX'), oneOf(expiry, 'KEEPTTL')), pairs).weight(3),
    command('HSETEX', key, options('FNX', expiry), pairs, options('FXX', 'KEEPTTL', expiry, 'PERSIST')),
    sequence([
      command('HSETEX', 'relative', oneOf('EX', 'PX'), 500_000, 'FIELDS', 2, 'a', 1, 'b', 2).intact(),
      command(oneOf('HEXPIRE', 'HPEXPIRE'), 'relative', 70_000, condition, 'FIELDS', 2, 'a', 'c').intact(),
      command('HGETEX', 'relative', oneOf('EX', 'PX'), oneOf(0, 90_000), 'FIELDS', 1, 'b').intact(),
      command('HTTL', 'relative', 'FIELDS', 3, 'a', 'b', 'c').compare('timed').intact(),
      command('DEL', 'relative').intact(),
    ]),
    command('HRANDFIELD', key, maybe(between(-9, 9), maybe('WITHVALUES')))
      .compare('shape')
      .intact(),
    command('HRANDFIELD', key, hugeCount, oneOf([], 'WITHVALUES', 'other'))
      .compare('unordered')
      .intact(),
    command('HSCAN', key, 0, 'COUNT', 1000, options(['MATCH', pattern], 'NOVALUES'))
      .compare('unordered')
      .intact(),
    command('HSCAN', key, oneOf(0, 7, -1, 'x', ''), options(['COUNT', integer], ['TYPE', 'hash'])).compare(
      'succeeds',
    ),
    command(oneOf(['RENAME', key, key], ['COPY', key, key, 'REPLACE'])).weight(0.5),
  ],
} satisfies Generator;
