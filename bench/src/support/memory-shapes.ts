import { padded } from './load';
import { VALUE } from './loads';

type Command = (string | number)[];

export interface Shape {
  name: string;
  /** Enough for over 60 MB, beside which the fixed cost of a server's first commands is small. */
  count: number;
  /** The commands that make one. */
  commands(index: number): Command[];
}

const keyOf = (i: number) => `key:${padded(i)}`;
const repeated = (count: number, words: (j: number) => Command) =>
  Array.from({ length: count }, (_, j) => words(j)).flat();

export const textOf = (i: number, length: number) => String(i).padEnd(length, 'abcdefghij');

function sets(memberBytes: number, count: number): Shape {
  return {
    name: `Set of 200 strings of ${memberBytes} bytes`,
    count,
    commands: (i) => [['SADD', keyOf(i), ...repeated(200, (j) => [textOf(j, memberBytes)])]],
  };
}

export const SHAPES: Shape[] = [
  { name: 'String of 16 + 16 bytes', count: 1e6, commands: (i) => [['SET', keyOf(i), VALUE]] },
  {
    name: 'Hash of four fields',
    count: 1e6,
    commands: (i) => [
      [
        'HSET',
        keyOf(i),
        'name',
        `user${i}`,
        'email',
        `user${i}@example.com`,
        'age',
        i % 90,
        'city',
        'Lisbon',
      ],
    ],
  },
  {
    name: 'Sorted-set member of 16 bytes',
    count: 1e6,
    commands: (i) => [['ZADD', 'zset', (i * 7919) % 1e6, keyOf(i)]],
  },
  {
    name: 'String of 50 to 450 bytes, with a TTL',
    count: 5e5,
    commands: (i) => [['SET', keyOf(i), textOf(i, 50 + (i % 401)), 'EX', 3600]],
  },
  {
    name: 'Hash of two fields, one of 70 to 270 bytes',
    count: 5e5,
    commands: (i) => [['HSET', keyOf(i), 'id', i, 'body', textOf(i, 70 + (i % 201))]],
  },
  {
    name: 'Sorted set of 150 members of 16 bytes',
    count: 1e4,
    commands: (i) => [['ZADD', keyOf(i), ...repeated(150, (j) => [((i + j) * 7919) % 1000, keyOf(j)])]],
  },
  {
    name: 'Hash of 600 fields, with values of 8 bytes',
    count: 5e3,
    commands: (i) => [['HSET', keyOf(i), ...repeated(600, (j) => [`field:${j}`, textOf(j, 8)])]],
  },
  sets(12, 2e4),
  sets(16, 2e4),
  sets(36, 2e4),
  {
    name: 'Stream of five entries, with a group',
    count: 1e5,
    commands: (i) => [
      ['XGROUP', 'CREATE', keyOf(i), 'workers', '$', 'MKSTREAM'],
      ...Array.from({ length: 5 }, (_, j) => ['XADD', keyOf(i), '*', 'kind', 'click', 'user', i + j]),
    ],
  },
];
