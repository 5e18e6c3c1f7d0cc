import {
  between,
  command,
  counted,
  draw,
  edgeInteger,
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
} from '../harness';

const key = keyOf('set', 4);
const number = mostly(between(-2, 9), edgeInteger);
const members = oneOf(many(member, 1, 6), many(number, 1, 6));
const pattern = oneOf('*', '[a-d]', '?', '1*', '', '\\a');
const hugeCount = oneOf(1000, 2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), notInteger);
const stored = oneOf('SINTERSTORE', 'SUNIONSTORE', 'SDIFFSTORE');

export default {
  // An intset limit below the listpack's would let a table's order decide the encoding of a union.
  settings: {
    'set-max-intset-entries': [6, 9, 512],
    'set-max-listpack-entries': [0, 3, 6],
    'set-max-listpack-value': [1, 64, 100],
  },
  // A listpack made from a table keeps that table's order.
  dump: false,
  rules: [
    command('SADD', key, members).weight(8),
    command('SREM', key, members).weight(3),
    command('SMOVE', key, key, oneOf(member, number)).weight(3),
    command('SISMEMBER', key, member),
    command('SMISMEMBER', key, members),
    command('SCARD', key),
    command('SMEMBERS', key).compare('unordered').weight(2),
    command(oneOf('SINTER', 'SUNION', 'SDIFF'), many(key))
      .compare('unordered')
      .weight(3),
    command(stored, key, mostly(many(key, 1, 3), many(key, 5, 8))).weight(4),
    command('SINTERCARD', mostly(counted(key), [integer, key]), many(['LIMIT', integer], 0, 2)),
    command('SRANDMEMBER', key, maybe(between(-9, 9)))
      .compare('shape')
      .intact(),
    command(oneOf('SRANDMEMBER', 'SPOP'), key, hugeCount, mostly([], 1)).compare('unordered').intact(),
    sequence((random) => {
      const same = draw(key, random);
      return [
        command('SPOP', same, maybe(between(-1, 9)))
          .compare('shape')
          .intact(),
        command('SCARD', same).intact(),
        command('DEL', same).intact(),
      ];
    }),
    command('SSCAN', key, 0, 'COUNT', 1000, maybe('MATCH', pattern)).compare('unordered').intact(),
    command('SSCAN', key, oneOf(0, 7, -1, 'x', ''), options(['COUNT', integer], 'NOVALUES')).compare(
      'succeeds',
    ),
  ],
} satisfies Generator;
