import {
  between,
  command,
  counted,
  draw,
  type Generator,
  integer,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  oneOf,
  options,
  type Part,
  sequence,
  value,
} from '../harness';

const key = keyOf('list', 2);
const side = oneOf('LEFT', 'RIGHT');
const index = mostly(between(-12, 12), integer);
const timeout = mostly(oneOf(0, 0.01, 5), '1e3', '0x10', -0.0001, -1, '1e17', 'inf', 'soon');

function run(length: Part): Part {
  return (random) => 'r'.repeat(Number(draw(length, random)[0]));
}

/** Compressible, and on either side of the sizes at which a node is full or an element is plain. */
const long = run(oneOf(60, 60, 700, 1300, between(2030, 2042), between(4078, 4098), 8192, 8193));
const element = mostly(member, value, long, long);

export default {
  settings: {
    'list-max-listpack-size': [0, 1, 2, 3, 4, 5, 8, -1, -1, -2],
    'list-compress-depth': [0, 1, 2],
  },
  setup: [command('DEBUG', 'QUICKLIST-PACKED-THRESHOLD', oneOf(0, 0, 0, 1, '60b', '1kb')).intact()],
  rules: [
    command(oneOf('LPUSH', 'RPUSH'), key, many(element, 1, 7)).weight(7),
    command(oneOf('LPUSHX', 'RPUSHX'), key, many(element)),
    command(oneOf('LPOP', 'RPOP'), key, maybe(mostly(between(0, 3), integer))).weight(2),
    command('LINSERT', key, oneOf('BEFORE', 'AFTER'), member, oneOf(element, element, long)).weight(7),
    command('LSET', key, index, oneOf(element, long)).weight(3),
    command('LREM', key, mostly(between(-2, 2), integer), element).weight(3),
    command('LTRIM', key, mostly(between(0, 3), index), mostly(between(-4, -1), index)),
    command('LLEN', key),
    command('LINDEX', key, index),
    command('LRANGE', key, index, index),
    command(
      'LPOS',
      key,
      element,
      options(['RANK', mostly(between(-2, 2), integer)], ['COUNT', integer], ['MAXLEN', integer]),
    ).weight(2),
    command('LMOVE', key, key, side, side),
    command('RPOPLPUSH', key, key),
    command('LMPOP', counted(key), side, many(['COUNT', integer], 0, 2)),
    command(oneOf('BLPOP', 'BRPOP'), many(key, 1, 3), timeout).inTransaction(),
    command('BLMOVE', key, key, side, side, timeout).inTransaction(),
    command('BRPOPLPUSH', key, key, timeout).inTransaction(),
    command('BLMPOP', timeout, counted(key), side, maybe('COUNT', integer)).inTransaction(),
    command('COPY', key, key, 'REPLACE').weight(0.2),
    command('CONFIG', 'SET', 'list-max-listpack-size', oneOf(-7, -1, 2, 6, 40_000))
      .intact()
      .weight(0.1),
    // An integer taken from a quicklist adds no text to the size that its new listpack is judged by.
    sequence(
      [
        command('DEL', 'list:2', 'list:3').intact(),
        command('RPUSH', 'list:2', maybe(run(8193)), 1_000_000_000).intact(),
        command('RPUSH', 'list:3', run(oneOf(between(4072, 4082), between(8168, 8178)))).intact(),
        command('RPOPLPUSH', 'list:2', 'list:3').intact(),
      ],
      0.2,
    ),
  ],
} satisfies Generator;
