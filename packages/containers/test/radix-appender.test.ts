import { Heap, Random, Slice } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { Footprint } from '../src/stream/footprint';
import { describeRadix } from '../src/stream/radix/describe';
import { RadixIndex } from '../src/stream/radix/radix-index';

test('appending makes the tree that setting does, and can be given up at any point', () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = new Random(seed);
    const [length, alphabet] = [1 + random.below(6), [2, 5, 256][random.below(3)]];
    const keys = Array.from(
      { length: 1 + random.below(seed + 1) },
      () => new Slice(Uint8Array.from({ length }, () => random.below(alphabet))),
    ).sort((a, b) => a.compare(b));
    const distinct = keys.filter((key, i) => i === 0 || !key.equals(keys[i - 1]));
    // Every third run also has a repeated key, a lower one and a longer one.
    if (seed % 3 === 0)
      distinct.splice(random.below(distinct.length), 0, keys[0], Slice.from('a longer key'));

    const heap = new Heap();
    const [appended, abandoned, model] = [0, 1, 2].map(() => new RadixIndex(new Footprint(heap)));
    for (const [i, key] of distinct.entries()) {
      appended.append(key, i + 1);
      abandoned.append(key, i + 1);
      model.set(key, i + 1);
    }
    appended.settle();
    appended.check();
    expect(describeRadix(appended, 0, Infinity)).toEqual(describeRadix(model, 0, Infinity));
    expect(distinct.map((key) => appended.get(key))).toEqual(distinct.map((key) => model.get(key)));
    for (const index of [appended, abandoned, model]) index.free();
    expect(heap.usedBytes).toBe(0);
  }
});
