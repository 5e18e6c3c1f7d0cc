import { Random } from '@russet/bytes/internals';

type Command = (string | number)[];

export interface Size {
  name: string;
  elements: number;
  /** Of a string. */
  bytes: number;
}

/** Collections are in their compact encodings at the first, and in their large ones at the second. */
export const SIZES: Size[] = [
  { name: 'small', elements: 8, bytes: 16 },
  { name: 'medium', elements: 1000, bytes: 4096 },
];

const VALUE = 'v'.repeat(16);
const member = (i: number) => `member:${i}`;
const score = (i: number) => (i * 11) / 10;
const longitude = (i: number) => (10 + (i % 32) / 100).toFixed(4);
const latitude = (i: number) => (50 + Math.floor(i / 32) / 100).toFixed(4);

/** What the placeholders of the `n`th step stand for. `index`, `member`, `score` and `id` are of one random element. */
export function placeholders(size: Size): (n: number) => Record<string, string | number> {
  const { elements, bytes } = size;
  const random = new Random(1);
  const text = letters(bytes, 1);
  return (n) => {
    const [index, otherIndex] = [random.below(elements), random.below(elements)];
    return {
      index,
      member: member(index),
      score: score(index),
      id: index + 1,
      longitude: longitude(index),
      latitude: latitude(index),
      otherIndex,
      other: member(otherIndex),
      otherScore: score(otherIndex),
      bit: random.below(2),
      price: random.below(10_000) / 100,
      value: VALUE,
      text,
      size: elements,
      old: n + 1,
      new: n + 1 + elements,
    };
  };
}

function letters(length: number, seed: number): string {
  const random = new Random(seed);
  return Array.from({ length }, () => 'abcdefghijklmnop'[random.below(16)]).join('');
}

interface Fixture {
  /** The command that tells its size, which a step must keep. */
  sizedBy?: string;
  /** `indices` are in no order. */
  make(key: string, indices: number[], size: Size, seed: number): Command[];
}

const stringOf = (text: (size: Size, seed: number) => string): Fixture => ({
  sizedBy: 'STRLEN',
  make: (key, _, size, seed) => [['SET', key, text(size, seed)]],
});
const collection = (add: string, sizedBy: string, element: (index: number) => Command): Fixture => ({
  sizedBy,
  make: (key, indices) => [[add, key, ...indices.flatMap(element)]],
});
const followedBy = (fixture: Fixture, last: (key: string, indices: number[]) => Command): Fixture => ({
  ...fixture,
  make: (key, indices, size, seed) => [...fixture.make(key, indices, size, seed), last(key, indices)],
});

const string = stringOf(({ bytes }, seed) => letters(bytes, seed));
const hash = collection('HSET', 'HLEN', (i) => [member(i), VALUE]);
const stream: Fixture = {
  sizedBy: 'XLEN',
  make: (key, indices) => [
    ...indices.map((_, i) => ['XADD', key, i + 1, 'kind', 'click', 'body', VALUE]),
    ['XGROUP', 'CREATE', key, 'group', 0],
  ],
};

const FIXTURES: Record<string, Fixture> = {
  string,
  bits: string,
  counted: followedBy(string, () => ['CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu']),
  line: stringOf(({ bytes }, seed) => letters(4 * Math.sqrt(bytes), seed)),
  zeros: stringOf(({ bytes }) => '1'.padStart(bytes, '\0')),
  key: { make: (_, indices) => [['MSET', ...indices.flatMap((i) => [`key:${i}`, i * 37])]] },
  lease: { make: (_, indices) => indices.map((i) => ['SET', `lease:${i}`, VALUE, 'EX', 3600]) },
  sparse: collection('PFADD', 'EXISTS', (i) => [member(i)]),
  sketch: collection('PFADD', 'EXISTS', (i) => [member(i), `a${i}`, `b${i}`, `c${i}`]),
  hash,
  counts: collection('HSET', 'HLEN', (i) => [member(i), i]),
  expiring: followedBy(hash, (key, all) => ['HEXPIRE', key, 3600, 'FIELDS', all.length, ...all.map(member)]),
  list: collection('RPUSH', 'LLEN', (i) => [member(i)]),
  numbers: collection('RPUSH', 'LLEN', (i) => [i]),
  set: collection('SADD', 'SCARD', (i) => [member(i)]),
  integers: collection('SADD', 'SCARD', (i) => [i]),
  zset: collection('ZADD', 'ZCARD', (i) => [score(i), member(i)]),
  words: collection('ZADD', 'ZCARD', (i) => [0, member(i)]),
  places: collection('GEOADD', 'ZCARD', (i) => [longitude(i), latitude(i), member(i)]),
  array: collection('ARMSET', 'ARCOUNT', (i) => [i, member(i)]),
  prices: collection('ARMSET', 'ARCOUNT', (i) => [i, score(i)]),
  scattered: collection('ARMSET', 'ARCOUNT', (i) => [`${i + 1}000000`, member(i)]),
  stream,
  pending: followedBy(stream, (key) => ['XREADGROUP', 'GROUP', 'group', 'reader', 'STREAMS', key, '>']),
};

/** The data that a step names. A key such as `set2` shares half of its elements with `set`. */
export function dataFor(step: string, size: Size): { setUp: Command[]; sizes: Command[] } {
  const setUp: Command[] = [['FLUSHALL'], ['CONFIG', 'SET', 'maxmemory-policy', 'noeviction']];
  const sizes: Command[] = [];
  for (const key of new Set(step.match(/(?<= )[a-z]+2?\b/g))) {
    const fixture = FIXTURES[key.replace('2', '')];
    if (fixture === undefined) continue;
    const { elements } = size;
    const first = key.endsWith('2') ? elements >> 1 : 0;
    const indices = Array.from({ length: elements }, (_, i) => first + ((i * 7919 + 3) % elements));
    setUp.push(...fixture.make(key, indices, size, first + 1));
    if (fixture.sizedBy !== undefined) sizes.push([fixture.sizedBy, key]);
  }
  return { setUp, sizes };
}
