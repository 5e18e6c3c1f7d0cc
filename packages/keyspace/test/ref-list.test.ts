import { expect, test } from 'vitest';
import { RefList } from '../src/features/shared/ref-list';

test.each([0, 5, 16_384, 40_000])('a RefList of %i gives back what it was given', (length) => {
  const refs = Array.from({ length }, (_, i) => (i % 3 === 0 ? ~i : i));
  const list = new RefList();
  for (const ref of refs) list.push(ref);
  expect(Array.from({ length: list.length }, (_, i) => list.at(i))).toEqual(refs);
});
