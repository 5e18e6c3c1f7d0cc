import {
  between,
  command,
  edgeFloat,
  edgeInteger,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  mostly,
  oneOf,
  options,
  text,
} from '../harness';

const digit = between(0, 7);
const number = mostly(digit, joined(digit, '.5'), joined('0', digit), edgeInteger);
const element = mostly(number, number, number, text(1, 2, 'abAB'), edgeFloat);
// No invalid UTF-8, whose place would depend on the locale that Redis runs in.
const weight = mostly(element, '', ' ', '\0', 'a\0b', 'caf\xc3\xa9');
const ordered = oneOf(keyOf('list', 2), keyOf('zset', 1));
const source = oneOf(ordered, ordered, keyOf('set', 1));

const pattern = mostly(
  oneOf('weight_*', 'hash_*->field'),
  ...['weight_*->field', 'hash_*', 'hash_*->', 'hash_*->other', 'hash_->*', '*', 'list:*', 'weight_**'],
);
const direction = many(oneOf('ASC', 'DESC'), 1, 2);
const limit = ['LIMIT', mostly(between(-1, 4), integer), integer];
const get = many(['GET', oneOf(pattern, pattern, '#', 'constant', '#\0*')], 1, 2);
const store = ['STORE', keyOf('list', 3)];
const sort = mostly('SORT', 'SORT_RO');

export default {
  settings: {
    'list-max-listpack-size': [2, 8, -2],
    'set-max-intset-entries': [2, 512],
    'set-max-listpack-entries': [0, 128],
  },
  rules: [
    command('RPUSH', keyOf('list', 2), many(element)).weight(2),
    command('SADD', 'set:0', many(element)).intact(),
    command('ZADD', keyOf('zset', 1), many([between(0, 3), element])),
    command('SET', joined('weight_', digit), weight).weight(2),
    command('HSET', joined('hash_', digit), 'field', weight).weight(2),
    command('DEL', source),
    command('LRANGE', keyOf('list', 3), 0, -1),
    command(sort, source, options(direction, limit, get, store, 'ALPHA')).weight(4),
    command(sort, source, 'BY', pattern, options(direction, limit, get, store))
      .intact()
      .weight(4),
    // Equal texts keep the order of the source, which only a list has, and only without LIMIT.
    command(sort, keyOf('list', 2), 'BY', pattern, 'ALPHA', options(direction, get, store)).weight(2),
    command(sort, ordered, 'BY', 'nosort', options(direction, limit, get, store, 'ALPHA'))
      .intact()
      .weight(2),
    command('SORT', keyOf('set', 1), 'BY', 'nosort', store, options(direction, limit, get)).intact(),
    command(sort, keyOf('set', 1), 'BY', 'nosort', options(direction, get)).intact().compare('unordered'),
  ],
} satisfies Generator;
