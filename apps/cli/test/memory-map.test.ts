import { Slice } from '@russet/bytes';
import { expect, it } from 'vitest';
import { Surveyor } from '../src/explore/dump/survey';
import { treemap } from '../src/explore/page/treemap';

function surveyOf(prefix, keys) {
  const surveyor = new Surveyor(prefix);
  for (const [name, type, memoryBytes] of keys)
    surveyor.add({ db: 0, name: Slice.from(name), type, offset: 0, memoryBytes });
  return surveyor.result();
}

const rowOf = ({ kind, name, keys, bytesByType }) => [kind, name, keys, Object.fromEntries(bytesByType)];

it('divides the keys of a prefix by their next segment and their type', () => {
  const { total, shares, isExact } = surveyOf('a:', [
    ['a:b:1', 'hash', 10],
    ['a:b:2', 'set', 20],
    ['a:b:3', 'hash', 5],
    ['a:key', 'list', 50],
    ['ab:c', 'list', 99],
  ]);
  expect([total, ...shares].map(rowOf)).toEqual([
    ['prefix', 'a:', 4, { hash: 15, set: 20, list: 50 }],
    ['key', 'a:key', 1, { list: 50 }],
    ['prefix', 'a:b:', 3, { hash: 15, set: 20 }],
  ]);
  expect(isExact).toBe(true);
});

it('keeps the total and the large prefixes among more prefixes than it can follow', () => {
  const keys = Array.from({ length: 50_000 }, (_, i) => [`${i % 10 === 0 ? 'common' : i}:x`, 'string', 8]);
  const { shares, isExact } = surveyOf('', keys);
  expect(rowOf(shares[0])).toEqual(['prefix', 'common:', 5000, { string: 40_000 }]);
  expect(rowOf(shares.at(-1))).toEqual(['others', '', 44_941, { string: 8 * 44_941 }]);
  expect(isExact).toBe(false);
});

it('finds a large prefix that first appears after too many others', () => {
  const keys = Array.from({ length: 90_000 }, (_, i) => [
    i > 60_000 && i % 3 === 0 ? 'late:x' : `${i}:x`,
    'set',
    8,
  ]);
  const [{ name, keys: counted }] = surveyOf('', [...keys, ['huge:x', 'hash', 5000]]).shares.slice(1);
  expect([name, counted]).toEqual(['huge:', 1]);
  const [late] = surveyOf('', keys).shares;
  expect(late.name).toBe('late:');
  expect(late.keys).toBeGreaterThan(9900);
});

it('gives each tile of a treemap its share of the area, and lets none overlap', () => {
  const weights = [500, 200, 200, 60, 30, 9, 1];
  const boxes = treemap(weights, { left: 0, top: 0, width: 50, height: 20 });
  expect(boxes.map(({ width, height }) => Math.round(width * height))).toEqual(weights);
  const shared = (a, b, start, length) =>
    Math.max(0, Math.min(a[start] + a[length], b[start] + b[length]) - Math.max(a[start], b[start]));
  for (const [index, a] of boxes.entries()) {
    for (const b of boxes.slice(0, index))
      expect(shared(a, b, 'left', 'width') * shared(a, b, 'top', 'height')).toBeCloseTo(0);
  }
});
