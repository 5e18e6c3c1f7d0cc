import { Random, Slice, wordAddressable } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import { checkBuckets } from '../src/dict/buckets';
import { UNOPENED } from '../src/dict/entry-table';
import { Context, Dict, EntryTable, hashBytes, readKey, setTag, tagOf, WITH_VALUES } from '../src/internals';

const text = (bytes) => bytes && Buffer.from(bytes).toString();
const keyOf = (n) => Slice.from(`key:${n}`);
const bucketCounts = (table) => table.tables().map(({ heads }) => heads.length);
const keysOf = (table) => Array.from(table.entries(), (e) => readKey(table.heap, e, new Slice()).toString());

const HASHES = {
  'the real hash': hashBytes,
  'a hash of 16 values': (key, seed) => hashBytes(key, seed) & 0x1111,
  'a constant hash': () => -1,
};

function filledTable(size, hash = hashBytes, context = new Context({ seed: 1 })) {
  const table = new EntryTable(context, 0, { ...WITH_VALUES, hash });
  for (let n = 0; n < size; n++)
    if (table.find(keyOf(n)) === 0) setTag(table.heap, table.insert(keyOf(n), 0), n);
  return table;
}

function settle(table) {
  while (table.rehash(100));
  return table;
}

describe.each(Object.entries(HASHES))('with %s', (_, hash) => {
  test('a Dict behaves as a Map while it grows and shrinks', () => {
    const random = new Random(7);
    const dict = new Dict({ seed: 7, hash });
    const model = new Map();
    for (let step = 0; step < 8000; step++) {
      const n = random.below(300);
      const key = n === 0 ? '' : `${n}`.repeat(n === 1 ? 70_000 : n < 8 ? 251 + n : 1);
      if (random.fraction() < (step % 4000 < 1500 ? 0.8 : 0.02)) {
        const value = `${step % 10}`.repeat(
          random.below(50) === 0 ? 16_350 + random.below(40) : random.below(30),
        );
        dict.set(key, value);
        model.set(key, value);
      } else {
        expect(text(dict.get(key))).toBe(model.get(key));
        expect(dict.delete(key)).toBe(model.delete(key));
      }
      if (step % 200 !== 0) continue;
      dict.check();
      expect(dict.size).toBe(model.size);
      expect(new Map(Array.from(dict, (pair) => pair.map(text)))).toEqual(model);
    }
  });

  test.each([1, 2, 3, 4])('a scan meets every lasting key across resizes (seed %i)', (seed) => {
    const random = new Random(seed);
    const dict = new Dict({ seed, hash });
    const unseen = new Set(Array.from({ length: 30 }, (_, n) => `lasting:${n}`));
    for (const key of unseen) dict.set(key, '');
    const sizes = new Set();
    let passing = 0;
    let goal = 500;
    let cursor = 0;
    do {
      if (passing === goal) goal = goal === 0 ? random.below(1000) : 0;
      for (let i = 0; i < 60 && passing !== goal; i++) {
        if (passing < goal) dict.set(`passing:${passing++}`, '');
        else dict.delete(`passing:${--passing}`);
      }
      sizes.add(dict.describe(0, 0).tables[0].bucketCount);
      const step = dict.scan(cursor);
      for (const key of step.keys) unseen.delete(text(key));
      cursor = step.cursor;
    } while (cursor !== 0);
    expect(unseen).toEqual(new Set());
    expect(sizes.size).toBeGreaterThan(2);
  });

  test('random picks are fair, even during a resize', () => {
    const table = filledTable(65, hash);
    table.rehash = () => true;
    expect(bucketCounts(table)).toEqual([64, 128]);
    EntryTable.prototype.rehash.call(table, 1);
    const picks = new Array(65).fill(0);
    for (let i = 0; i < 65 * 300; i++) picks[tagOf(table.heap, table.randomEntry())]++;
    // The 99.9th percentile of chi-squared with 64 degrees of freedom is 105.
    expect(picks.reduce((sum, count) => sum + (count - 300) ** 2 / 300, 0)).toBeLessThan(105);
  });

  test.each([0, 3, 65, 300])('a sample of a table of %i has different entries, and can have any', (size) => {
    const table = filledTable(size, hash);
    const met = new Set();
    for (let round = 0; round < 1500; round++) {
      const into = new Int32Array(round === 0 ? 500 : 16);
      const sample = new Set(into.subarray(0, table.someEntries(into)));
      expect(sample.size).toBe(Math.min(size, into.length));
      if (round > 0 || hash !== hashBytes) for (const entry of sample) met.add(entry);
    }
    expect(met).toEqual(new Set(table.entries()));
  });

  test('two handles on one dict see each other’s changes, trees included', () => {
    const table = filledTable(0, hash);
    const other = new EntryTable(table.context, UNOPENED, table.kind);
    other.open(table.ref);
    const handles = [table, other];
    for (let n = 0; n < 300; n++) handles[n % 2].insert(keyOf(n), 0);
    for (let n = 0; n < 290; n++) handles[n % 2].remove(handles[(n >> 1) % 2].find(keyOf(n)));
    other.check();
    expect(keysOf(table).sort()).toEqual(Array.from({ length: 10 }, (_, n) => `key:29${n}`));
    other.release(Infinity);
    expect([table.heap.usedBytes, table.context.chainTrees?.size ?? 0]).toEqual([0, 0]);
  });

  test('a clone is deep, and releasing in steps frees everything', () => {
    const table = filledTable(260, hash);
    const keys = keysOf(table).sort();
    const copy = table.clone();
    expect(table.heap.usedBytes).toBe(table.memoryUsage() + copy.memoryUsage());
    const released = [];
    let calls = 1;
    while (!table.release(50, (entry) => released.push(tagOf(table.heap, entry)))) calls++;
    expect([calls > 5, released.length, new Set(released).size]).toEqual([true, 260, 260]);
    expect(table.release(1)).toBe(true);
    copy.check();
    expect(keysOf(copy).sort()).toEqual(keys);
    expect(tagOf(copy.heap, copy.find(keyOf(259)))).toBe(259);
    expect(copy.release(Number.POSITIVE_INFINITY)).toBe(true);
    expect(copy.heap.usedBytes).toBe(0);
  });

  test('compaction moves every entry out of draining pages', () => {
    const table = filledTable(3000, hash);
    for (let n = 0; n < 3000; n++) if (n % 10 !== 0) table.remove(table.find(keyOf(n)));
    const { heap } = table;
    const held = new Set(table.entries());
    heap.drainSparsePages();
    expect([...held].every((entry) => heap.shouldMove(entry))).toBe(true);
    while (!table.compact(8, (from, to) => held.delete(from) && held.add(to))) table.rehash(1);
    table.check();
    expect(new Set(table.entries())).toEqual(held);
    expect([...held].some((entry) => heap.shouldMove(entry))).toBe(false);
  });
});

describe('resizing', () => {
  test.each([1, 5])('a table grows on passing load %i', (maxLoad) => {
    const context = Object.assign(new Context({ seed: 1 }), { maxLoad });
    const table = filledTable(4 * maxLoad, hashBytes, context);
    expect(bucketCounts(table)).toEqual([4]);
    table.insert(keyOf('one more'), 0);
    expect(bucketCounts(table)).toEqual([4, maxLoad === 1 ? 8 : 32]);
  });

  test('a table shrinks at load 0.1', () => {
    const table = settle(filledTable(1000));
    for (let n = 999; n >= 103; n--) table.remove(table.find(keyOf(n)));
    expect(bucketCounts(table)).toEqual([1024]);
    table.remove(table.find(keyOf(102)));
    expect(bucketCounts(table)).toEqual([1024, 128]);
    expect(bucketCounts(settle(table))).toEqual([128]);
  });

  test('each look-up moves at most one chain, and every key stays reachable', () => {
    const table = filledTable(257);
    const chains = () => table.tables()[0].heads.filter((head) => head !== 0).length;
    let lookups = 0;
    for (let before = chains(); table.rehashIndex < 240; before = chains()) {
      const index = table.rehashIndex;
      expect(tagOf(table.heap, table.find(keyOf(lookups)))).toBe(lookups++);
      expect(table.rehashIndex).toBeGreaterThan(index);
      expect(before - chains()).toBeLessThanOrEqual(1);
    }
    table.check();
    expect(lookups).toBeGreaterThan(100);
    expect(bucketCounts(settle(table))).toEqual([512]);
  });

  test('a scan of a table at rest meets each key once', () => {
    const table = settle(filledTable(500));
    const tags = [];
    let cursor = 0;
    do cursor = table.scan(cursor, (entry) => tags.push(tagOf(table.heap, entry)));
    while (cursor !== 0);
    expect([tags.length, new Set(tags).size]).toEqual([500, 500]);
  });
});

describe('colliding keys', () => {
  const collide = HASHES['a constant hash'];

  test('a chain is a tree exactly while it is longer than 8', () => {
    const dict = new Dict({ hash: collide });
    const hasTree = () => dict.describe().tables.some(({ buckets }) => buckets.some(({ isTree }) => isTree));
    for (let n = 1; n <= 8; n++) dict.set(`${n}`, '');
    expect(hasTree()).toBe(false);
    // The ninth key starts a new table, and the look-up moves the old chain there.
    dict.set('9', '').has('9');
    expect(hasTree()).toBe(true);
    dict.delete('1');
    expect(hasTree()).toBe(false);
  });

  test.each([100, 10_000])('finding, moving, removing and adding among %i read O(log n) entries', (size) => {
    const table = settle(filledTable(size, collide));
    const { heap } = table;
    const view = heap.view.bind(heap);
    let reads = 0;
    heap.view = (ref) => {
      reads++;
      return view(ref);
    };
    let worst = 0;
    const counting = (operation) => {
      reads = 0;
      const entry = operation();
      worst = Math.max(worst, reads);
      return entry;
    };
    for (let n = 0; n < size; n += size / 100) {
      const found = counting(() => table.find(keyOf(n)));
      const moved = counting(() => table.resizeValue(found, 100));
      counting(() => table.remove(moved));
      counting(() => table.insert(keyOf(n), 0));
    }
    expect(worst).toBeLessThan(20 + 6 * Math.log2(size));
    table.check();
  });
});

test('the seed decides the order of keys', () => {
  const order = (seed) => keysOf(filledTable(50, hashBytes, new Context({ seed })));
  expect(order(1)).toEqual(order(1));
  expect(order(1)).not.toEqual(order(2));
});

test('the hash depends on every byte, and not on the kind of array', () => {
  const words = wordAddressable(32);
  const hashes = new Set();
  for (let length = 0; length <= 20; length++) {
    for (let changed = 0; changed <= length; changed++) {
      words.fill(200)[3 + changed] = 1;
      const key = new Slice(words, 3, 3 + length);
      expect(hashBytes(key, 7)).toBe(hashBytes(key.clone(), 7));
      hashes.add(hashBytes(key, 7));
    }
  }
  expect(hashes.size).toBe((21 * 22) / 2);
});

test('the hash spreads keys that differ in a few digits', () => {
  const table = settle(filledTable(2 ** 15));
  expect(table.tables()[0].longestChain).toBeLessThanOrEqual(8);
  expect(table.tables()[0].heads.filter((head) => head === 0).length / 2 ** 15).toBeCloseTo(1 / Math.E, 1);
});

test.each(Object.entries(HASHES))(
  'during a rehash, new keys go to the new table only, with %s',
  (_, hash) => {
    const table = settle(filledTable(256, hash));
    const countIn = (side) => checkBuckets(table, side);
    for (let n = 256; n < 300; n++) table.insert(keyOf(n), 0);
    expect(bucketCounts(table)).toEqual([256, 512]);
    expect(table.sides().map(countIn)).toEqual([256, 44]);
    for (const n of [0, 299]) table.resizeValue(table.search(keyOf(n)), 500);
    expect(table.sides().map(countIn)).toEqual([256, 44]);
    table.check();
    for (let n = 299; n >= 0; n--) table.remove(table.find(keyOf(n)));
    expect(keysOf(table)).toEqual([]);
  },
);
