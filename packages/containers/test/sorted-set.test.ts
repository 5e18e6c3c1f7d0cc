import { Random, Slice } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import {
  Aggregate,
  Context,
  combine,
  countInAll,
  LooseCell,
  MemberSet,
  type Scored,
  ScoredList,
  SortedSet,
} from '../src/internals';

const readable = (members: Iterable<Scored>) =>
  Array.from(members, ([member, score]) => [Slice.from(member).toString(), score]);

const ranked = (model: Map<string, number>) =>
  [...model].sort(([a, x], [b, y]) => (x === y ? (a < b ? -1 : 1) : x - y));

function sortedSetOf(scores: Record<string, number>, source?: Context) {
  const set = new SortedSet(source);
  for (const [member, score] of Object.entries(scores)) set.add(member, score);
  return set;
}

describe.each([
  ['listpack', { zsetMaxListpackEntries: 1000, zsetMaxListpackValue: 20_000 }],
  ['skiplist', { zsetMaxListpackEntries: 8 }],
])('as a %s', (encoding, limits) => {
  test('it agrees with a sorted array', () => {
    const random = new Random(7);
    const set = new SortedSet({ seed: 1, ...limits });
    const model = new Map<string, number>();
    const scores = [-Infinity, -1.5, 0, 0.1, 1, 2, 3, 2 ** 60, 1e300, Infinity];
    const anyScore = () => (random.below(2) ? scores[random.below(scores.length)] : random.below(500) / 8);
    for (let step = 0; step < 3000; step++) {
      const member = step % 400 === 0 ? 'x'.repeat(17_000) : ['', 'm'][random.below(2)] + random.below(90);
      const action = random.below(20);
      if (action < 14) {
        const score = anyScore();
        expect(set.add(member, score)).toBe(!model.has(member));
        model.set(member, score);
      } else if (action < 18) {
        expect(set.delete(member)).toBe(model.delete(member));
      } else if (model.size > 3) {
        const from = random.below(model.size - 2);
        for (const [gone] of ranked(model).slice(from, from + 3)) model.delete(gone);
        set.ranking.removeRanks(from, 3);
      }
      if (step % 20 !== 0) continue;
      set.check();
      const expected = ranked(model);
      const [min, max] = [anyScore(), anyScore()];
      const between = expected.filter(([, score]) => score >= min && score <= max).reverse();
      expect(readable(set)).toEqual(expected);
      expect(readable(set.range(-7, -3))).toEqual(expected.slice(-7, -2));
      expect(readable(set.rangeByScore(min, max, { reverse: true, offset: 2, limit: 5 }))).toEqual(
        between.slice(2, 7),
      );
      expect(set.score(member)).toBe(model.get(member));
      expect(set.rank(member) ?? -1).toBe(expected.findIndex(([other]) => other === member));
    }
    expect(set.encoding).toBe(encoding);
  });
});

test('it changes encoding at the limits, and goes back only when asked', () => {
  const set = sortedSetOf(
    { a: 1, b: 2 },
    new Context({ zsetMaxListpackEntries: 2, zsetMaxListpackValue: 3 }),
  );
  expect(set.encoding).toBe('listpack');
  set.add('c', 3);
  expect(set.pack().encoding).toBe('skiplist');
  expect(readable([set.popMax(), set.popMin()] as Scored[]).flat()).toEqual(['c', 3, 'a', 1]);
  expect(set.encoding).toBe('skiplist');
  expect(set.pack().encoding).toBe('listpack');
  set.add('long', 0);
  expect(set.pack().encoding).toBe('skiplist');
});

test('a score is never NaN', () => {
  const set = sortedSetOf({ a: Infinity });
  expect(() => set.add('b', NaN)).toThrow('a score cannot be NaN');
  expect(() => set.increment('a', -Infinity)).toThrow('a score cannot be NaN');
  expect(readable(set)).toEqual([['a', Infinity]]);
});

test('a skiplist survives copying and compaction, and gives all its memory back', () => {
  const context = new Context({ seed: 3 });
  const set = new SortedSet(context);
  for (let i = 0; i < 6000; i++) set.add(`member:${i}`, i % 50);
  for (let i = 0; i < 6000; i++) if (i % 10 !== 0) set.delete(`member:${i}`);
  const copy = new SortedSet(LooseCell.copyOf(set.cell));
  const slack = context.heap.slackBytes;
  context.heap.drainSparsePages();
  for (const { cell } of [set, copy]) while (!cell.object?.compact(50));
  expect(context.heap.slackBytes).toBeLessThan(slack);
  set.check();
  copy.check();
  expect(readable(set)).toEqual(readable(copy));
  for (const { cell } of [set, copy]) while (!cell.object?.release(50));
  expect(context.heap.usedBytes).toBe(0);
});

test('a description shows spans that add up, and a search that follows them', () => {
  const set = new SortedSet({ seed: 5 });
  for (let i = 0; i < 300; i++) set.add(`m${i}`, i);
  const description = set.describe(0, 300, 'm222');
  if (description.encoding !== 'skiplist') throw new Error('expected a skiplist');
  const { head, nodes, levels, search = [] } = description.skiplist;
  expect(search[0]).toEqual({ level: levels - 1, rank: -1 });
  expect(search.at(-1)).toEqual({ level: 0, rank: 222 });
  expect(search.length).toBeLessThan(40);
  search.slice(1).forEach((step, i) => {
    const { level, rank } = search[i];
    const along = { level, rank: rank + (rank < 0 ? head : nodes[rank].spans)[level] };
    expect([along, { level: level - 1, rank }]).toContainEqual(step);
  });
});

test('sets and sorted sets combine with weights', () => {
  const context = new Context();
  const plain = new MemberSet(context);
  plain.add('b');
  plain.add('c');
  const operands = [
    { set: sortedSetOf({ a: 1, b: 2 }, context), weight: 2 },
    { set: plain, weight: 10 },
  ];
  const combined = (operation, aggregate?) =>
    readable(combine(new ScoredList(), operation, operands, aggregate).toSortedSet(context));
  expect(combined('union').flat()).toEqual(['a', 2, 'c', 10, 'b', 14]);
  expect(combined('intersection', Aggregate.Min)).toEqual([['b', 4]]);
  expect(combined('difference')).toEqual([['a', 1]]);
  expect(countInAll(operands, Infinity)).toBe(1);
});

test('combinations of any number of sorted sets agree with maps', () => {
  const random = new Random(5);
  const context = new Context({ zsetMaxListpackEntries: 20 });
  const result = new ScoredList();
  for (let round = 0; round < 300; round++) {
    const models = Array.from({ length: 1 + random.below(6) }, (_, i) => {
      const length = random.below(round % 2 && i > 0 ? 10 : 200);
      return new Map(Array.from({ length }, () => [`m${random.below(200)}`, random.below(9)]));
    });
    const operands = models.map((model) => ({
      set: sortedSetOf(Object.fromEntries(model), context),
      weight: 1,
    }));
    const operation = (['union', 'intersection', 'difference'] as const)[round % 3];
    const expected = new Map();
    for (const member of new Set(models.flatMap((model) => [...model.keys()]))) {
      const holders = models.filter((model) => model.has(member));
      const isKept = {
        union: true,
        intersection: holders.length === models.length,
        difference: holders.length === 1 && holders[0] === models[0],
      };
      if (isKept[operation])
        expected.set(
          member,
          holders.reduce((sum, model) => sum + model.get(member), 0),
        );
    }
    const set = combine(result, operation, operands).toSortedSet(context);
    set.check();
    expect([set.encoding, readable(set)]).toEqual([
      expected.size > 20 ? 'skiplist' : 'listpack',
      ranked(expected),
    ]);
    if (operation === 'intersection') expect(countInAll(operands, 5)).toBe(Math.min(5, expected.size));
    result.clear();
  }
});
