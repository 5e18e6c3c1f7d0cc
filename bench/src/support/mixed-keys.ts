import { type Command, text } from './applications';

const times = <Item>(count: number, itemAt: (index: number) => Item | Item[]) =>
  Array.from({ length: count }, (_, index) => itemAt(index)).flat() as Item[];

const member = (n: number, i: number) => `user:${(n * 31 + i * 7919) % 1_000_003}`;
const scored = (n: number, count: number) =>
  times<string | number>(count, (i) => [((n + i * 7919) % 100_003) / (i % 2 ? 1 : 100), member(n, i)]);

/** How many of a hundred keys have each shape, and the commands that make the `n`th key. */
const SHAPES: [share: number, make: (key: string, n: number) => Command[]][] = [
  [25, (key, n) => [['SET', key, text(n, 50 + (n % 400)), 'EX', 86_400]]],
  [
    20,
    (key, n) => [['HSET', key, ...times(10, (i) => [`field:${i}`, i % 2 ? `${n * i}` : text(n + i, 20)])]],
  ],
  [10, (key, n) => [['RPUSH', key, ...times(20, (i) => text(n + i, 24))]]],
  [10, (key, n) => [['SADD', key, ...times(10, (i) => member(n, i))]]],
  [10, (key, n) => [['SADD', key, ...times(20, (i) => n + i * 7919)]]],
  [10, (key, n) => [['ZADD', key, ...scored(n, 20)]]],
  // Just past their listpacks.
  [8, (key, n) => [['HSET', key, 'name', member(n, 0), 'body', text(n, 70 + (n % 200))]]],
  [1, (key, n) => [['SADD', key, ...times(200, (i) => member(n, i))]]],
  [1, (key, n) => [['ZADD', key, ...scored(n, 150)]]],
  [
    5,
    (key, n) => [
      ...[0, 1, 2, 3, 4].map((i) => ['XADD', key, '*', 'kind', 'click', 'user', member(n, i)]),
      ['XGROUP', 'CREATE', key, 'workers', 0],
      ['XREADGROUP', 'GROUP', 'workers', 'first', 'COUNT', 3, 'STREAMS', key, '>'],
    ],
  ],
];

const MAKERS = SHAPES.flatMap(([share, make]) => Array.from({ length: share }, () => make));

/** The commands that make the `n`th of a mix of small values of every type. */
export function mixedKey(n: number): Command[] {
  return MAKERS[n % MAKERS.length](`key:${n}`, n);
}
