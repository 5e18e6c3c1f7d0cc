import {
  between,
  command,
  counted,
  draw,
  type Generator,
  joined,
  many,
  maybe,
  mostly,
  oneOf,
  options,
  type Part,
  sequence,
  text,
} from './harness';

/** `{a}1`, `x{a}` and `a` share slot 15495; the others are in slots of their own, or only look tagged. */
const key = mostly(
  oneOf('{a}1', '{a}2', 'x{a}', 'a'),
  ...['{b}1', 'b', '{}a', '{{a}}', '{a', 'a}{', '}{a}{b}', '', '\xff{\0}'],
);
const list = mostly('{a}list', '{b}list');
const slot = mostly(oneOf(15495, 3300, 0, 16383), -1, 16384, 'one');
const pattern = oneOf(
  '#',
  'a',
  'nosort',
  '{a}*',
  '{a}*->f',
  'x*{a}',
  '{b}*',
  '{a?}*',
  '{}{a}*',
  '\\{a}*',
  '*',
);

const keyed = oneOf(
  ['SET', key, between(0, 3)],
  ['GET', key],
  ['MGET', many(key, 1, 3)],
  ['MSET', many([key, 1], 1, 3)],
  ['DEL', many(key, 1, 2)],
  ['RENAME', key, key],
  ['SPUBLISH', key, 'hello'],
  ['PUBLISH', key, 'hello'],
  ['SORT', list, 'ALPHA', options(['BY', pattern], ['GET', pattern]), 'LIMIT', 0, 0],
  ['SELECT', oneOf(0, 1)],
  'PING',
);

const call: Part = (random) => {
  const bytes = (word: string) => [...word].map((letter) => `\\${letter.charCodeAt(0)}`).join('');
  const words = draw(keyed, random).map((word) => `'${bytes(word)}'`);
  return `redis.${draw(oneOf('call', 'pcall'), random)}(${words.join(', ')})`;
};
const body = joined(many([call, ' '], 0, 2), 'return ', call);
const FLAGS = ['', 'no-writes', 'no-cluster', 'allow-cross-slot-keys'];
const script = joined(oneOf('', joined('#!lua flags=', oneOf(...FLAGS), '\n')), body);
const evaluation = [mostly('EVAL', 'EVAL_RO'), script, counted(key, 0, 2)];

const library = joined(
  "#!lua name=lib\nredis.register_function{function_name='f', flags={",
  oneOf(...FLAGS.map((flag) => flag && `'${flag}'`)),
  '}, callback=function() ',
  body,
  ' end}',
);

/** What cluster mode itself adds. */
export default {
  setup: [command('RPUSH', '{a}list', 1, 2).intact(), command('RPUSH', '{b}list', 1, 2).intact()],
  rules: [
    command(keyed).weight(6),
    command(evaluation).intact().weight(8),
    sequence(
      [command('FUNCTION', 'LOAD', 'REPLACE', library).intact(), command('FCALL', 'f', counted(key, 0, 2))],
      2,
    ),
    sequence(
      (random) => [
        ...(random.below(3) === 0 ? [command('WATCH', many(key, 1, 2)), command(keyed)] : []),
        command('MULTI').intact(),
        ...Array.from({ length: random.below(4) }, () =>
          command(mostly(keyed, evaluation, evaluation, 'NOPE')),
        ),
        command(mostly('EXEC', 'DISCARD')).intact(),
      ],
      8,
    ),
    command('SORT', list, 'ALPHA', options(['GET', pattern], ['GET', pattern], ['STORE', key])).weight(2),
    command('GEORADIUS', key, 0, 0, 1, 'm', many([oneOf('STORE', 'STOREDIST'), key], 0, 3)),
    command('XREADGROUP', maybe('COUNT', 1), 'GROUP', oneOf('g', 'streams'), 'c', 'STREAMS', key, key, 0, 0),
    command('SSUBSCRIBE', 'a', 'b').intact(),
    command('MOVE', key, between(0, 1)),
    command('SWAPDB', 0, between(0, 1)),
    command('COPY', key, key, maybe('DB', between(0, 1))),
    command(oneOf('REPLICAOF', 'SLAVEOF'), 'NO', 'ONE'),
    command(oneOf('ASKING', 'READONLY', 'READWRITE')),
    command('CLUSTER', 'KEYSLOT', oneOf(key, text(0, 8, '{}ab\xe9'))).weight(4),
    command('CLUSTER', 'COUNTKEYSINSLOT', slot),
    command('CLUSTER', 'GETKEYSINSLOT', slot, oneOf(0, 100, -1)).compare('unordered'),
    command('CLUSTER', oneOf('REPLICAS', 'SLAVES', 'COUNT-FAILURE-REPORTS'), 'nobody'),
    command('CLUSTER', 'FAILOVER', maybe(oneOf('FORCE', 'TAKEOVER'))),
    command('CLUSTER', 'LINKS'),
    command('CLUSTER', oneOf('MYID', 'MYSHARDID')).compare('shape'),
    command('INFO', 'cluster').intact(),
    command('CONFIG', 'GET', oneOf('databases', 'cluster-enabled')).intact(),
  ],
} satisfies Generator;
