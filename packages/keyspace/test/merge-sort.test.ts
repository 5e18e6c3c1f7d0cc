import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeSort } from '../src/features/shared/merge-sort';
import { RefList } from '../src/features/shared/ref-list';

test('mergeSort orders as the stable built-in sort does, and leaves what follows alone', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20), { maxLength: 200, size: 'max' }), (keys) => {
      const compare = (a, b) => keys[a] - keys[b];
      const items = Int32Array.of(...keys.keys(), -1);
      mergeSort(items, keys.length, compare);
      expect([...items]).toEqual([...[...keys.keys()].sort(compare), -1]);
    }),
    { seed: 1 },
  );
});

test.each([0, 5, 16_384, 40_000])('a RefList of %i gives back what it was given', (length) => {
  const refs = Array.from({ length }, (_, i) => (i % 3 === 0 ? ~i : i));
  const list = new RefList();
  for (const ref of refs) list.push(ref);
  expect(Array.from({ length: list.length }, (_, i) => list.at(i))).toEqual(refs);
});
