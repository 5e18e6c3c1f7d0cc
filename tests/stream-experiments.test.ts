// The expected figures are those of Redis 8.10.

import { expect, test } from 'vitest';
import {
  byFieldNames,
  byLength,
  byNodeEntries,
  byValueSize,
  dumpTakenApart,
} from '../bench/src/experiments/layout';

const column = (rows, name) => rows.map((row) => row[name]);

test('ten entries, four to a listpack, taken apart', async () => {
  const { bytes, type, nodes } = await dumpTakenApart();
  expect([bytes, type]).toEqual([249, 27]);
  expect(nodes.map(({ ms, seq }) => `${ms}-${seq}`)).toEqual(['1000-0', '1028-1', '1056-2']);
  expect(column(nodes, 'size')).toEqual([61, 62, 42]);
  expect(column(nodes, 'count')).toEqual([25, 25, 15]);
});

test('the tree grows by a key for each 100 entries, which take at most 19.5 bytes each', async () => {
  const rows = await byLength();
  expect(column(rows, 'keys')).toEqual([1, 1, 1, 2, 10, 100, 1000]);
  expect(column(rows, 'nodes')).toEqual([1, 1, 1, 2, 9, 69, 671]);
  expect(rows[6].bytes / 100_000).toBeGreaterThan(18.27);
  expect(rows[6].bytes / 100_000).toBeLessThanOrEqual(19.5);
});

test('the entry limit sets the number of listpacks', async () => {
  expect(column(await byNodeEntries(), 'keys')).toEqual([10_000, 1000, 100, 10, 1]);
});

test('so does the byte limit', async () => {
  expect(column(await byValueSize(), 'keys')).toEqual([10, 28, 143, 500]);
});

test('shared field names halve the memory', async () => {
  const [shared, distinct] = await byFieldNames();
  expect(distinct.bytes / shared.bytes).toBeCloseTo(1.97, 1);
});
