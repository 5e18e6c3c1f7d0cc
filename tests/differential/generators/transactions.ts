import {
  between,
  command,
  type Generator,
  integer,
  keyOf,
  many,
  oneOf,
  pick,
  sequence,
  value,
} from '../harness';

const key = keyOf('string');

const work = [
  command('SET', key, value),
  command('GET', key),
  command('INCRBY', key, integer),
  command('APPEND', key, value),
  command(oneOf('DEL', 'PERSIST', 'TOUCH'), key),
  command('RENAME', key, key),
  command('COPY', key, key, 'REPLACE'),
  command('MOVE', key, between(0, 1)),
  command('PEXPIREAT', key, oneOf(1, 2 ** 42)),
  command('SELECT', between(0, 1)).weight(0.3),
  command('SWAPDB', between(0, 1), between(0, 2)).weight(0.3),
  command(oneOf('FLUSHDB', 'FLUSHALL')).weight(0.2),
  command('WATCH', many(key, 1, 2)).weight(3),
  command('UNWATCH').weight(0.5),
];

export default {
  rules: [
    ...work,
    command(oneOf('MULTI', 'EXEC', 'EXEC', 'DISCARD', 'RESET', 'NOSUCHCOMMAND', ['OBJECT', 'NOTHING'])),
    sequence(
      (random) => [
        command('MULTI'),
        ...Array.from({ length: random.below(4) }, () => pick(work, random)),
        command(oneOf('EXEC', 'EXEC', 'EXEC', 'DISCARD')),
      ],
      5,
    ),
  ],
} satisfies Generator;
