import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Bitmap, HyperLogLog, Intset, Listpack, Sds } from '@russet/bytes';
import { describe, expect, test } from 'vitest';
import {
  Context,
  Dict,
  differenceOf,
  Hash,
  intersectionOf,
  List,
  MemberSet,
  Quicklist,
  RadixTree,
  SortedSet,
  Stream,
  unionOf,
} from '../src';

const WORDS = Array.from('abcdefghijkl');
const WRONG = [
  undefined,
  null,
  Number.NaN,
  1.5,
  -2.5,
  -1,
  1e9 + 0.5,
  Number.POSITIVE_INFINITY,
  '1',
  2n,
  {},
  [1],
  true,
];

const filled = (value, add) => {
  WORDS.forEach((word, i) => void add(value, word, i));
  return value;
};
const list = (value) => filled(value, (own, word) => own.pushTail(word));
const hash = (options) => filled(new Hash(options), (own, word) => own.set(word, word));
const set = (options) => filled(new MemberSet(options), (own, word) => own.add(word));
const sortedSet = (options) => filled(new SortedSet(options), (own, word, i) => own.add(word, i));
const stream = () =>
  filled(new Stream({ streamNodeMaxEntries: 3 }), (own, word, i) => own.add({ word }, i + 1));

const OF_LISTS = {
  pushHead: ['x', 'y'],
  at: [1],
  set: [1, 'x'],
  insertAfter: ['b', 'x'],
  remove: ['b', 1],
  range: [1, 5],
  trim: [1, 5],
};
const OF_HASHES = { get: ['a'], set: ['a', 'x'], delete: ['a'], setDeadline: ['a', 5], expire: [5, 1] };
const OF_SETS = { has: ['a'], add: ['x'], delete: ['a'] };
const OF_SORTED_SETS = {
  add: ['x', 1],
  increment: ['a', 1],
  rank: ['a'],
  delete: ['a'],
  range: [1, 5],
  rangeByScore: [1, 5],
};
const OF_MAPS = { get: ['a'], set: ['a', 'x'], delete: ['a'] };

describe.each([
  ['a listpack list', () => list(new List()), OF_LISTS],
  ['a quicklist', () => list(new Quicklist({ listMaxListpackSize: 3 })), OF_LISTS],
  ['a listpack hash', () => hash(), OF_HASHES],
  ['a large hash', () => hash({ hashMaxListpackEntries: 0 }), OF_HASHES],
  ['a listpack set', () => set(), OF_SETS],
  ['a large set', () => set({ setMaxListpackEntries: 0 }), OF_SETS],
  ['a listpack sorted set', () => sortedSet(), OF_SORTED_SETS],
  ['a skiplist', () => sortedSet({ zsetMaxListpackEntries: 0 }), OF_SORTED_SETS],
  ['a dict', () => filled(new Dict(), (own, word) => own.set(word, word)), OF_MAPS],
  ['a radix tree', () => filled(new RadixTree(), (own, word) => own.set(word, word)), OF_MAPS],
  [
    'a stream',
    stream,
    { add: [{ a: 'b' }, 99], get: ['2'], range: ['2', '5'], delete: ['2'], createGroup: ['g', '2'] },
  ],
  [
    'a listpack',
    () => new Listpack(WORDS),
    { at: [1], push: ['x'], insert: [1, 'x'], set: [1, 'x'], delete: [1, 2] },
  ],
  ['an intset', () => new Intset([1, 2, 3]), { has: [1], add: [4], delete: [1] }],
  ['an SDS', () => new Sds('text'), { append: ['x'], write: [1, 'x'] }],
  ['a HyperLogLog', () => new HyperLogLog(), { add: ['x'], merge: [new HyperLogLog()] }],
  ['a bitmap', () => new Bitmap('ab'), { get: [1], set: [1, 1], count: [1, 5], setField: ['u8', 30, 1] }],
])('%s', (_, make, calls) => {
  const contents = (value) => (Symbol.iterator in value ? [...value] : (value.toBytes?.() ?? String(value)));

  test.each(Object.entries(calls))(
    'is left sound by %s with any wrong argument, and unchanged if it throws',
    (method, args) => {
      for (const wrong of WRONG.flatMap((each) => args.map((_, i) => args.with(i, each)))) {
        const value = make();
        const before = contents(value);
        try {
          value[method](...wrong);
        } catch {
          expect(contents(value), `${wrong}`).toEqual(before);
        }
        expect(() => value.check?.(), `${wrong}`).not.toThrow();
      }
    },
  );
});

test.each([
  [() => new Hash().set('age', 42), 'Expected a string or bytes, not number'],
  [() => new Stream().add([['field']]), 'Expected a string or bytes, not undefined'],
  [() => new Stream().add({ a: 'b' }, -1), 'a time must be a whole number from 0, not -1'],
  [() => new SortedSet().add('ann', '10'), 'a score cannot be of type string'],
  [() => sortedSet().rangeByScore(0, 9, { offset: 0.5 }), 'offset must be a whole number, not 0.5'],
  [() => new MemberSet(['a']), 'Unknown option: 0'],
  [() => new List({ listCompressDepth: -1 }), 'listCompressDepth must be a whole number from 0, not -1'],
  [() => unionOf([]), 'At least one set is needed'],
])('%s names its mistake', (mistake, message) => {
  expect(mistake).toThrow(message);
});

test('an option that is undefined has its default', () => {
  expect(hash({ hashMaxListpackValue: undefined }).encoding).toBe('listpack');
});

test('a deleted group refuses to be used, even once another has its name', () => {
  const log = stream();
  const group = log.createGroup('g');
  log.deleteGroup('g');
  log.createGroup('g');
  expect(() => group.read('c')).toThrow('deleted');
  expect(() => group.acknowledge('1')).toThrow('deleted');
  log.check();
});

test('results and copies take no memory from the value that they came from, unless it is shared', () => {
  const members = set({ setMaxListpackEntries: 0 });
  const queue = list(new Quicklist());
  const log = stream();
  const used = () => [members.cell.context, queue.context, log.context].map(({ heap }) => heap.usedBytes);
  const before = used();
  for (const operation of [unionOf, intersectionOf, differenceOf])
    expect(operation([members]).encoding).toBe('hashtable');
  expect([queue.clone().length, log.clone().length, used()]).toEqual([12, 12, before]);
  const shared = new Context();
  expect(unionOf([set(shared)]).cell.context).toBe(shared);
});

test('the heap of the last stream in use goes when the stream does', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const partsOf = ({ heap, anchor }) => [heap, heap.bytes(anchor)].map((part) => new WeakRef(part));
  const parts = partsOf(stream().entries.nodes);
  for (let round = 0; round < 5; round++) await sleep(0).then(() => collect());
  expect(parts.map((part) => part.deref() === undefined)).toEqual([true, true]);
});
