import { between, command, type Generator, joined, many, mostly, oneOf } from '../harness';

const key = 'list:0';
const small = joined(between(0, 25), 'r'.repeat(22));
const plain = 'p'.repeat(100);
const element = mostly(small, between(0, 9), plain);

/** Edits deep inside one long list. DUMP shows where its nodes split and merge. */
export default {
  settings: {
    'list-max-listpack-size': [1, 2, 3, 4, 6],
    'list-compress-depth': [0, 1, 1, 2],
  },
  setup: [
    command('DEBUG', 'QUICKLIST-PACKED-THRESHOLD', 100).intact(),
    command('RPUSH', key, many(element, 30, 40)).intact(),
  ],
  rules: [
    command(oneOf('LPUSH', 'RPUSH'), key, many(element)),
    command(oneOf('LPOP', 'RPOP'), key, between(1, 3)),
    command('LINSERT', key, oneOf('BEFORE', 'AFTER'), small, oneOf(element, element, plain)).weight(6),
    command('LSET', key, between(-30, 30), oneOf(element, plain)).weight(3),
    command('LREM', key, between(-2, 2), element).weight(5),
    command('LTRIM', key, between(0, 2), between(-3, -1)),
    command('DUMP', key),
  ],
} satisfies Generator;
