import {
  between,
  command,
  edgeInteger,
  FAR_FUTURE,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  oneOf,
  options,
  sequence,
  value,
} from '../harness';
import { bound, deletion, id, MAX, policy, trim, withoutTimes } from '../stream-parts';

const key = keyOf('stream', 2);
const fields = oneOf(['a', value], ['a', value, 7, value], many([member, value], 1, 3));
const newId = oneOf(joined(between(0, 9), '-*'), joined(between(0, 30), '-*'), id);
const producer = mostly(oneOf('p', 'q', '\xff'), '');

/** An ID ahead of the clock makes `*` repeatable. */
const future = 'future:0';
const ahead = command('XADD', future, `${FAR_FUTURE * 1000}-*`, 'a', 'b').intact();
const futureId = joined(FAR_FUTURE * 1000, '-', between(0, 9));
const idempotency = oneOf(['IDMP', producer, member], ['IDMPAUTO', producer]);

export default {
  settings: {
    'stream-node-max-entries': [0, 1, 2, 3, 5, 100],
    'stream-node-max-bytes': [0, 30, 100, 4096, 4096],
    'stream-idmp-maxsize': [2, 100],
    'stream-idmp-duration': [100, 7],
  },
  setup: [ahead],
  rules: [
    command('XADD', key, newId, fields).weight(12),
    sequence(Array(6).fill(command('XADD', 'stream:0', '9-*', fields))),
    command('XADD', key, options('NOMKSTREAM', policy, trim), newId, fields).weight(4),
    command(
      'XADD',
      'edge:0',
      joined(oneOf(edgeInteger, MAX), '-', oneOf(edgeInteger, MAX, '*')),
      fields,
    ).weight(2),
    command(
      'XADD',
      future,
      options(trim, idempotency),
      '*',
      oneOf(fields, ['a', 1, 'b', 2], ['b', 2, 'a', 1]),
    )
      .weight(4)
      .intact(),
    command('XADD', key, idempotency, maybe(idempotency), id, fields).weight(0.5).intact(),
    command('XIDMPRECORD', mostly(future, 'missing:1', 'wrong:0'), producer, member, mostly(futureId, id)),
    command(
      'XCFGSET',
      oneOf(future, key),
      many([oneOf('IDMP-DURATION', 'IDMP-MAXSIZE'), oneOf(integer, 100, 10_000, 86_400, 86_401)], 0, 2),
    ),
    command('XLEN', key),
    command(
      'XRANGE',
      oneOf(key, key, 'edge:0'),
      oneOf('-', bound),
      oneOf('+', bound),
      maybe('COUNT', integer),
    ).weight(3),
    command(
      'XREVRANGE',
      oneOf(key, key, 'edge:0'),
      oneOf('+', bound),
      oneOf('-', bound),
      maybe('COUNT', integer),
    ).weight(3),
    command('XDEL', key, many(id)).weight(3),
    command('XDELEX', key, deletion).weight(2),
    command(
      'XTRIM',
      key,
      mostly([trim, maybe(policy)], options(trim, trim, policy, policy, ['LIMIT', integer])),
    ).weight(2),
    command(
      'XSETID',
      key,
      oneOf(id, 31),
      options(['ENTRIESADDED', oneOf(integer, 50)], ['MAXDELETEDID', id]),
    ).weight(0.5),
    command('XREAD', maybe('COUNT', integer), 'STREAMS', key, oneOf(id, id, '$', '+')).weight(2),
    command(
      'XREAD',
      options(['COUNT', integer], ['BLOCK', integer], mostly([], 'NOACK', ['CLAIM', 0], ['GROUP', 'g', 'c'])),
      ['STREAMS', key, key, many(mostly(oneOf(id, '$', '+'), '>'), 2, 2)],
    )
      .inTransaction()
      .weight(2),
    command('XINFO', 'STREAM', oneOf(key, future), maybe('FULL', maybe('COUNT', integer)))
      .compare(withoutTimes)
      .weight(2),
    command('COPY', oneOf(key, future), 'copy:0', 'REPLACE').weight(0.5).intact(),
    command('DEL', oneOf(key, 'edge:0')).weight(0.3),
  ],
} satisfies Generator;
