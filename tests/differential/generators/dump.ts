import { Hash, List, MemberSet, SortedSet } from '@russet/containers';
import { dump } from '@russet/rdb';
import {
  between,
  command,
  draw,
  edgeInteger,
  FAR_FUTURE,
  type Generator,
  joined,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  notInteger,
  oneOf,
  options,
  type Part,
  text,
  value,
} from '../harness';

const key = keyOf('any', 5);
const bytes = (latin1: string) => Buffer.from(latin1, 'latin1');

/** Strings on either side of where LZF pays, with short, long and distant repeats. */
const compressible = oneOf(
  text(18, 40, 'ab'),
  text(20, 300, 'abcdef'),
  joined(many(oneOf('lorem ', 'ipsum ', 'x'.repeat(270), text(1, 40, 'abcdefghijklmnopqrstuvwxyz')), 1, 12)),
);

/** Of any version, and written under other limits than the server's. */
const sound: Part = (random) => {
  const limit = [2, 128][random.below(2)];
  const limits = {
    hashMaxListpackEntries: limit,
    setMaxListpackEntries: limit,
    zsetMaxListpackEntries: limit,
    listMaxListpackSize: limit,
    seed: 1,
  };
  const built = new [Hash, List, MemberSet, SortedSet][random.below(4)](limits);
  for (const element of draw(many(oneOf(member, between(0, 99)), 1, 6), random).map(bytes)) {
    if (built instanceof Hash) built.set(element, element);
    else if (built instanceof List) built.pushTail(element);
    else built.add(element, random.below(5) / 2);
  }
  return Buffer.from(dump(built.cell, { version: 9 + random.below(6) })).toString('latin1');
};

const NO_CHECKSUM = '\0'.repeat(8);
const unsound = oneOf(
  '',
  `\0\x03bar\x0e\0${'\x01'.repeat(8)}`,
  `\0\x03bar\x63\0${NO_CHECKSUM}`,
  `\x08\x03bar\x0e\0${NO_CHECKSUM}`,
  `\x02\0\x0e\0${NO_CHECKSUM}`,
  `\x02\x02\x01a\x01a\x0e\0${NO_CHECKSUM}`,
);

const expiry = mostly(0, -1, notInteger);
const access = options('REPLACE', ['IDLETIME', between(-1, 9)], ['FREQ', oneOf(-1, 0, 255, 256)]);

export default {
  settings: {
    rdbcompression: ['yes', 'yes', 'no'],
    'hash-max-listpack-entries': [3, 512],
    'set-max-intset-entries': [3, 512],
    'set-max-listpack-entries': [3, 128],
    'zset-max-listpack-entries': [3, 128],
    'list-max-listpack-size': [3, -2],
  },
  rules: [
    command('SET', 'string:0', oneOf(value, compressible, compressible)).weight(3),
    command('DUMP', oneOf('string:0', 'string:0', 'absent')).weight(3),
    command('RESTORE', key, expiry, mostly(sound, unsound), access).weight(3),
    command('RESTORE', key, 0, sound, 'REPLACE').weight(2),
    command('RESTORE', key, oneOf(1, FAR_FUTURE * 1000), sound, 'ABSTTL', access).intact(),
    // What the other groups leave out: sets that were never tables, and groups that hold no time of day.
    command('SADD', oneOf('set:0', 'set:1'), many(oneOf(member, between(-40_000, 40_000)))).weight(0.3),
    command('SADD', 'set:2', many(oneOf(edgeInteger, between(0, 99)))).weight(0.3),
    command('XADD', 'stream:0', '1-*', member, value).intact(),
    command('XDEL', 'stream:0', joined('1-', between(0, 9))).weight(0.3),
    command(
      'XGROUP',
      'CREATE',
      'stream:0',
      member,
      oneOf(0, '$', '1-3'),
      maybe('ENTRIESREAD', between(0, 3)),
    ).weight(0.5),
    command('PEXPIRETIME', key),
    command('DEL', key),
  ],
} satisfies Generator;
