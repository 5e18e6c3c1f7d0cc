import { Slice, xxh3 } from '@russet/bytes';
import {
  between,
  command,
  draw,
  edgeFloat,
  edgeInteger,
  FAR_FUTURE,
  float,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  maybe,
  mostly,
  notInteger,
  oneOf,
  options,
  type Part,
  sequence,
  text,
  value,
} from '../harness';

const key = keyOf('string');
const counter = mostly(keyOf('counter', 2), key);
const common = oneOf('a', 'b', 1, '');
const content = oneOf(common, value, value, text(30, 36));

const digest: Part = (random) => {
  const hex = xxh3(Slice.fromLatin1(draw(common, random)[0]))
    .toString(16)
    .padStart(16, '0');
  return mostly(hex, hex.toUpperCase(), 'z'.repeat(16));
};
const equality = [oneOf('IFEQ', 'IFNE'), common];
const comparison = oneOf(equality, [oneOf('IFDEQ', 'IFDNE'), digest]);
const existence = oneOf('NX', 'XX');

const badTime = oneOf(0, -1, notInteger, 2n ** 63n);
const duration = mostly(10_000_000, badTime, 2n ** 63n - 1n);
const expiry = oneOf(
  [oneOf('EX', 'PX'), duration],
  ['EXAT', mostly(FAR_FUTURE, 1, badTime, 2n ** 62n)],
  ['PXAT', mostly(FAR_FUTURE * 1000 + 1, 1, badTime)],
);
const lifetime = oneOf(expiry, expiry, 'KEEPTTL', 'PERSIST');

const longFloat = mostly(
  oneOf(float, joined(between(-999, 999), '.', text(1, 22, '0123456789'))),
  joined(between(-99, 99), 'e', between(-25, 25)),
  oneOf('1e4932', '-1e4932', '1e4933', '4e-4951', '1e-4951', '0x.8P-1', edgeFloat),
);
const bounds = (number: Part): Part[] => ['SATURATE', ['LBOUND', number], ['UBOUND', number]];
const increxExpiry = mostly(maybe(expiry, maybe('ENX')), 'PERSIST', options('ENX', lifetime, lifetime));

const countedPairs: Part = (random) => {
  const count = 1 + random.below(3);
  return [mostly(count, between(-1, 4)), Array(count).fill([key, content])];
};

export default {
  rules: [
    command('SET', key, content).weight(5),
    command('SET', key, content, options(existence, 'GET', lifetime)).weight(3),
    command('SET', key, common, options(existence, comparison, comparison, lifetime, lifetime)).weight(2),
    // With GET and a malformed digest, Redis sends two replies.
    command('SET', key, common, 'GET', equality),
    command(oneOf('SETNX', 'GETSET', 'APPEND', 'APPEND'), key, content).weight(3),
    command(oneOf('SETEX', 'PSETEX'), key, duration, 'v').intact(),
    command(oneOf('GET', 'GET', 'STRLEN', 'DIGEST', 'GETDEL'), oneOf(key, counter)).weight(4),
    command('GETEX', key, mostly(maybe(lifetime), options(lifetime, lifetime, 'NX', 'GET'))).weight(2),
    command('PEXPIRETIME', oneOf(key, counter)).compare('timed').weight(2),
    command('DELEX', key, maybe(mostly(comparison, ['IFDEQ', 'short']))),
    command('MGET', many(key)),
    command(oneOf('MSET', 'MSETNX'), many([key, content], 1, 3)),
    command(
      'MSETEX',
      countedPairs,
      mostly(options(existence, lifetime), options(existence, existence, 'GET', equality)),
    ),
    command(oneOf('GETRANGE', 'SUBSTR'), key, integer, integer).weight(2),
    command('SETRANGE', key, mostly(between(0, 60), -1, 2 ** 29, 2n ** 63n - 1n, 20_000), content).weight(2),
    command('SET', counter, oneOf(integer, edgeInteger, longFloat)).weight(2),
    command(oneOf('INCR', 'DECR'), counter).weight(2),
    command(oneOf('INCRBY', 'DECRBY'), counter, oneOf(integer, edgeInteger)).weight(2),
    command('INCRBYFLOAT', counter, longFloat).weight(3),
    command('INCREX', counter, options(['BYINT', integer], ...bounds(integer)), increxExpiry).weight(3),
    command('INCREX', counter, options(...bounds(longFloat)), 'BYFLOAT', longFloat, increxExpiry).weight(2),
    sequence([
      command('MSET', 'lcs:0', text(0, 30), 'lcs:1', text(0, 30)).intact(),
      command(
        'LCS',
        mostly('lcs:0', key),
        'lcs:1',
        options('LEN', 'IDX', 'IDX', 'WITHMATCHLEN', ['MINMATCHLEN', integer]),
      ),
    ]),
  ],
} satisfies Generator;
