import {
  between,
  command,
  counted,
  edgeInteger,
  edgeString,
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
  sequence,
} from '../harness';
import { bound, deletion, id, policy, trim, withoutTimes } from '../stream-parts';

const key = oneOf('stream:0', keyOf('stream', 2));
const group = mostly(oneOf('g', 'g', 'gh'), 'h', '');
const consumer = mostly(oneOf('ann', 'anna', 'bob'), edgeString);
const start = mostly(oneOf('>', '>', '>', 0, id), '$', '+');
const entriesRead = ['ENTRIESREAD', integer];

/** Every entry is idle for less than the second of these or, if it was claimed with a TIME, for more. */
const minIdle = mostly(oneOf(0, 1_000_000), -1, 2n ** 63n - 1n, notInteger);
const longAgo = mostly(between(0, 5), -1, 2n ** 62n, notInteger);

const readOptions = options(['COUNT', oneOf(between(1, 3), integer)], mostly([], 'NOACK'));
const add = command('XADD', 'stream:0', joined(between(0, 3), '-*'), 'a', 'b').intact();

export default {
  settings: { 'stream-node-max-entries': [1, 2, 3, 100] },
  dump: false,
  setup: [command('XGROUP', 'CREATE', 'stream:0', 'g', 0, 'MKSTREAM').intact(), ...Array(8).fill(add)],
  rules: [
    command('XADD', key, maybe(policy, trim), joined(between(0, 9), '-*'), 'a', 'b').weight(5),
    sequence(Array(4).fill(command('XADD', 'stream:0', '9-*', 'a', 'b'))),
    command('XGROUP', 'CREATE', key, group, oneOf(0, id, '$'), options('MKSTREAM', entriesRead)).weight(2),
    command('XGROUP', 'SETID', key, group, oneOf(0, bound, '$'), maybe(entriesRead)),
    command('XGROUP', 'DESTROY', key, group).weight(0.2),
    command('XGROUP', oneOf('CREATECONSUMER', 'DELCONSUMER'), key, group, consumer),
    command('XREADGROUP', 'GROUP', group, consumer, readOptions, 'STREAMS', key, start).weight(4),
    command('XREADGROUP', 'GROUP', group, consumer, 'CLAIM', minIdle, readOptions, 'STREAMS', key, start)
      .compare(withoutTimes)
      .weight(3),
    command(
      'XREADGROUP',
      readOptions,
      'GROUP',
      group,
      consumer,
      options(['BLOCK', integer], ['CLAIM', minIdle]),
      'STREAMS',
      key,
      key,
      start,
      start,
    )
      .compare(withoutTimes)
      .inTransaction()
      .weight(2),
    command('XACK', key, group, many(id)),
    command('XACKDEL', key, group, deletion).weight(2),
    command(
      ['XNACK', key, group, oneOf('SILENT', 'FAIL', 'FATAL')],
      [maybe('FORCE'), 'IDS', counted(id), options(['RETRYCOUNT', integer], 'FORCE')],
    ).weight(3),
    command(
      ['XCLAIM', key, group, consumer, minIdle, many(id)],
      options(
        oneOf(['TIME', longAgo], ['IDLE', oneOf(0, -5, 2n ** 62n, notInteger)]),
        ['RETRYCOUNT', oneOf(integer, edgeInteger)],
        mostly([], ['LASTID', id]),
        'FORCE',
        'JUSTID',
      ),
    )
      .weight(3)
      .intact(),
    command('XCLAIM', key, group, consumer, 0, id, options(['RETRYCOUNT', integer], 'FORCE', 'JUSTID')),
    command(
      'XAUTOCLAIM',
      key,
      group,
      consumer,
      minIdle,
      oneOf('-', bound),
      options(['COUNT', oneOf(between(-1, 4), 2n ** 60n)], 'JUSTID'),
    ).weight(2),
    command('XPENDING', key, group),
    command(
      'XPENDING',
      key,
      group,
      maybe('IDLE', minIdle),
      oneOf(['-', '+'], [bound, bound]),
      integer,
      maybe(consumer),
    )
      .compare(withoutTimes)
      .weight(2),
    command('XDEL', key, many(id)),
    command('XDELEX', key, deletion),
    command('XTRIM', key, trim, policy),
    command(
      'XSETID',
      key,
      '9-99',
      options(['ENTRIESADDED', oneOf(integer, 20, 50)], ['MAXDELETEDID', id]),
    ).weight(0.2),
    command('XINFO', 'GROUPS', key).weight(3),
    command('XINFO', 'CONSUMERS', key, group).compare(withoutTimes),
    command('XINFO', 'STREAM', key, 'FULL', maybe('COUNT', integer)).compare(withoutTimes).weight(3),
    // A copy orders deliveries of the same millisecond by ID, so claiming from it would depend on timing.
    sequence(
      [
        command('COPY', key, 'copy:0', 'REPLACE').intact(),
        command('XINFO', 'STREAM', 'copy:0', 'FULL').compare(withoutTimes),
      ],
      0.3,
    ),
  ],
} satisfies Generator;
