import {
  between,
  command,
  edgeInteger,
  FAR_FUTURE,
  type Generator,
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

const key = oneOf(keyOf('string'), keyOf('any', 4));
const db = mostly(between(0, 2), -1, 16, edgeInteger, notInteger);
const condition = mostly(maybe(oneOf('NX', 'XX', 'GT', 'LT')), options('NX', 'XX', 'GT', 'LT'));
const overflowing = oneOf(2n ** 63n - 1n, -(2n ** 63n), 2n ** 63n, notInteger);
const past = oneOf(0, -1, -100_000);
const pattern = oneOf(
  '*',
  'any:*',
  '*:[0-1]',
  '?????g:?',
  '[^a]*',
  'any:\\1',
  '*[',
  'any:[2-0]',
  '',
  'string:0',
);
const type = oneOf('string', 'LIST', 'hash', 'set', 'zset', 'stream', 'nothing');

export default {
  rules: [
    command('SET', key, value).weight(5),
    command('RPUSH', key, many(value)),
    command('HSET', key, member, value),
    command('SADD', key, many(member)),
    command('ZADD', key, between(0, 5), member),
    command('XADD', key, '1-*', member, value),
    command(oneOf('DEL', 'UNLINK'), many(key, 1, 2)),
    command(oneOf('EXISTS', 'TOUCH'), many(key)),
    command('TYPE', key),
    command(oneOf('RENAME', 'RENAMENX'), key, key).weight(2),
    command('COPY', key, key, options(['DB', db], 'REPLACE')).weight(2),
    command('MOVE', key, db),
    command('SELECT', db).weight(0.3),
    command('SWAPDB', db, db).weight(0.3),
    command(oneOf('FLUSHDB', 'FLUSHALL'), maybe(oneOf('SYNC', 'ASYNC'))).weight(0.1),
    command('DBSIZE'),
    command(
      'EXPIREAT',
      key,
      mostly(between(FAR_FUTURE, FAR_FUTURE + 3), past, 1, overflowing),
      condition,
    ).weight(2),
    command(
      'PEXPIREAT',
      key,
      mostly(between(FAR_FUTURE * 1000, FAR_FUTURE * 1000 + 2000), past, overflowing),
      condition,
    ).weight(2),
    command(oneOf('EXPIRE', 'PEXPIRE'), key, oneOf(past, overflowing), condition).weight(0.5),
    sequence([
      command('SET', 'relative', value).intact(),
      command(oneOf('EXPIRE', 'PEXPIRE'), 'relative', 500_000, condition),
      command('TTL', 'relative').compare('timed'),
      command('DEL', 'relative').intact(),
    ]),
    command(oneOf('TTL', 'PTTL'), key).compare('timed'),
    command(oneOf('EXPIRETIME', 'PEXPIRETIME'), key).weight(2),
    command('PERSIST', key),
    command('KEYS', pattern).compare('unordered'),
    command('SCAN', 0, 'COUNT', 1000, options(['MATCH', pattern], ['TYPE', type]))
      .compare('unordered')
      .intact(),
    command(
      'SCAN',
      oneOf(0, 'x', '', '1.5', 2n ** 64n),
      options(['COUNT', oneOf(0, -1, 5, 'x')], 'MATCH'),
    ).compare('succeeds'),
    command('RANDOMKEY').compare('shape'),
    command('OBJECT', oneOf('ENCODING', 'FREQ', 'NOTHING'), key),
    command('OBJECT', oneOf('IDLETIME', 'REFCOUNT'), key).compare('shape'),
    command('MEMORY', 'USAGE', key, maybe('SAMPLES', between(-1, 5))).compare('shape'),
  ],
} satisfies Generator;
