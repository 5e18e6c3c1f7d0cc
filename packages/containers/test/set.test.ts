import { Random, Slice } from '@russet/bytes/internals';
import { Context, differenceOf, intersectionOf, MemberSet, unionOf } from '@russet/containers';
import { describe, expect, test } from 'vitest';

const membersOf = (set) => Array.from(set, (member) => Slice.from(member).toString()).sort();
const range = (count, prefix = '') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

function setOf(members, options = undefined) {
  const set = new MemberSet(options ?? { seed: 1 });
  for (const member of members) set.add(member);
  return set;
}

const POOLS = [
  ['intset', [...range(40), '-70000', '9223372036854775807', '-9223372036854775808']],
  ['listpack', [...range(40), '', '007', '-0', '9223372036854775808']],
  ['hashtable', range(400, 'm')],
];

describe.each(POOLS)('MemberSet as %s', (encoding, pool) => {
  test('agrees with a Set', () => {
    const set = setOf([]);
    const model = new Set();
    const random = new Random(7);
    for (let step = 1; step <= 3000; step++) {
      const member = pool[random.below(pool.length)];
      expect(set.has(member)).toBe(model.has(member));
      if (random.below(3) === 0) expect(set.delete(member)).toBe(model.delete(member));
      else expect(set.add(member)).toBe(model.size < model.add(member).size);
      if (step % 50 > 0) continue;
      set.check();
      expect(membersOf(set)).toEqual([...model].sort());
    }
    expect(set.describe()).toMatchObject({ encoding, size: model.size });
  });

  test.each([1, 10, 35, 1000])('samples %i different members, and in time all of them', (count) => {
    const { cursor } = setOf(pool);
    const seen = new Set();
    for (let drawn = 0; drawn < pool.length * 15; drawn += count) {
      const sample = [];
      cursor.sample(count, () => sample.push(cursor.member.toString()));
      expect(new Set(sample).size).toBe(Math.min(count, pool.length));
      for (const member of sample) seen.add(member);
    }
    expect(seen).toEqual(new Set(pool));
  });

  test('draws evenly with repeats', () => {
    const { cursor } = setOf(pool);
    const tally = Object.fromEntries(pool.map((member) => [member, 0]));
    cursor.sampleWithRepeats(pool.length * 200, () => ++tally[cursor.member.toString()] > 0);
    expect(Object.values(tally).filter((count) => Math.abs(count - 200) > 70)).toEqual([]);
  });

  test('scans every member', () => {
    const { cursor } = setOf(pool);
    const seen = new Set();
    let position = 0;
    do position = cursor.scan(position, () => seen.add(cursor.member.toString()));
    while (position !== 0);
    expect(seen).toEqual(new Set(pool));
  });

  test('combines with other sets and with itself', () => {
    const half = pool.filter((_, i) => i % 2 === 0);
    const rest = pool.filter((_, i) => i % 2 === 1).sort();
    const all = setOf(pool);
    const some = setOf([...half, 'other']);
    expect(membersOf(intersectionOf([all, some, all]))).toEqual(half.toSorted());
    expect(membersOf(intersectionOf([all, new MemberSet(all.cell)]))).toEqual(pool.toSorted());
    expect(membersOf(unionOf([all, some]))).toEqual([...pool, 'other'].sort());
    expect(membersOf(differenceOf([all, some]))).toEqual(rest);
    expect(membersOf(differenceOf([all, ...half.map((member) => setOf([member]))]))).toEqual(rest);
    expect(differenceOf([all, all]).size).toBe(0);
  });
});

test.each([
  ['512 integers', 'intset', range(512)],
  ['513 integers', 'hashtable', range(513)],
  ['127 integers and a word', 'listpack', [...range(127), 'a']],
  ['128 integers and a word', 'hashtable', [...range(128), 'a']],
  ['64 bytes', 'listpack', ['x'.repeat(64)]],
  ['65 bytes', 'hashtable', ['x'.repeat(65)]],
])('a set of %s is a %s', (_, encoding, members) => {
  expect(setOf(members).encoding).toBe(encoding);
});

test('an intersection of integers is an intset, and its interim table is freed', () => {
  const context = new Context({ seed: 1 });
  const sets = ['a', 'b'].map((word) => setOf([word, ...range(200)], context));
  const before = context.heap.usedBytes;
  expect(intersectionOf(sets).encoding).toBe('intset');
  expect(context.heap.usedBytes).toBe(before);
});

test('combinations agree with sets, and keep the encodings that adding one by one gives', () => {
  const random = new Random(7);
  for (let round = 0; round < 100; round++) {
    const context = new Context({ seed: round });
    const member = () =>
      `${['', '', 'm'][round % 5 === 0 ? 0 : random.below(3)]}${random.below(round % 4 ? 70 : 300)}`;
    const models = Array.from({ length: 1 + random.below(7) }, () => [
      ...new Set(Array.from({ length: random.below(round % 4 ? 200 : 1500) }, member)),
    ]);
    const sets = models.map((model) => setOf(model, context));
    const [first, ...rest] = models;
    const union = unionOf(sets);
    const added = setOf(
      sets.flatMap((set) => [...set]),
      context,
    );
    union.check();
    expect([union.encoding, membersOf(union)]).toEqual([added.encoding, membersOf(added)]);
    if (union.encoding === 'listpack') expect(union.describe(0, 128)).toEqual(added.describe(0, 128));
    expect(membersOf(intersectionOf(sets))).toEqual(
      first.filter((each) => rest.every((model) => model.includes(each))).sort(),
    );
    const difference = differenceOf(sets);
    expect(difference.encoding).toBe(setOf(difference, context).encoding);
    expect(membersOf(difference)).toEqual(
      first.filter((each) => !rest.some((model) => model.includes(each))).sort(),
    );
  }
});
