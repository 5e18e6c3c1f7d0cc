import { Slice } from '@russet/bytes';
import { createEngine } from '@russet/keyspace';
import { readRdb } from '@russet/rdb';
import { expect, it } from 'vitest';
import { pagesFor } from '../src/explore/dump/key-index';
import { DumpReader } from '../src/explore/dump/reader';

const job = { signal: new AbortController().signal, report() {} };

it('leads to the record of every key of a file, and seldom to a page for any other name', async () => {
  const engine = createEngine({ config: { rdbcompression: 'no' } });
  for (let i = 0; i < 70_000; i++) engine.call('SET', `user:${i}`, i, 'EX', 1000);
  engine.call('SETRANGE', 'large', 3_000_000, 'x');
  engine.call('SELECT', 5);
  engine.call('MSET', 'user:7', 'again', '', 'nameless');
  const file = engine.snapshot();
  engine.close();
  const reader = new DumpReader();
  const { index } = await reader.open(job, new Blob([file]));

  const misplaced = [];
  const samples = [];
  for (const { kind, db, key, offset, size } of readRdb(file)) {
    if (kind !== 'key') continue;
    const page = pagesFor(index, key).find(({ start, end }) => start <= offset && offset + size <= end);
    if (page?.db !== db) misplaced.push(`${key}`);
    else if (db === 5 || offset === page.start || offset + size === page.end)
      samples.push([
        { range: page, name: key.latin1() },
        { start: offset, end: offset + size },
      ]);
  }
  expect(misplaced).toEqual([]);
  for (const [query, record] of samples) expect(await reader.find(job, query)).toEqual(record);
  expect(await reader.find(job, { range: index[0], name: 'absent' })).toBeUndefined();
  expect(pagesFor(index, Slice.from('large'))).toMatchObject([{ keys: 1 }]);

  const absent = Array.from({ length: 50_000 }, (_, i) => Slice.from(`user:${70_000 + i}`));
  expect(absent.filter((name) => pagesFor(index, name).length > 0).length).toBeLessThan(20);
  expect(index.reduce((sum, { filter }) => sum + filter.length, 0)).toBeLessThan(3 * 70_000);
});
