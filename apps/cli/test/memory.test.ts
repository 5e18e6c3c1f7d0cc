import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Slice } from '@russet/bytes';
import { createEngine } from '@russet/keyspace';
import { connect } from '@russet/resp/client';
import { expect, onTestFinished, test } from 'vitest';
import { RDB_FIXTURES, REDIS_SERVER, startRedis } from '../../../tests/support';
import { memory } from '../src/rdb/memory';
import { Source } from '../src/rdb/source';
import { scratchFolder } from './program';
import { outputOf } from './rdb-files';

async function report(path, format, filters = {}) {
  const options = { top: 100, separators: ':', depth: 1, format, ...filters };
  return String(await outputOf(() => memory(new Source(path, filters), options)));
}

/** Each key's estimate, by name. */
async function estimates(path) {
  const rows = (await report(path, 'csv')).split('\n').filter((line) => line.startsWith('key,'));
  return rows.map((line) => line.split(',')).map((row) => [JSON.parse(row[1]), Number(row.at(-1))]);
}

test('a report of some keys says which, in every format', async () => {
  const engine = createEngine();
  engine.call('MSET', 'a:<1>', 1, 'b:1', 1);
  const path = join(scratchFolder(), 'dump.rdb');
  writeFileSync(path, engine.snapshot());
  engine.close();
  const filters = { db: [0, 2], pattern: Slice.from('a:<*') };
  expect(await report(path, 'table', filters)).toContain('only the keys of --db 0,2 --pattern a:<*: 1 key,');
  expect(await report(path, 'csv', filters)).toContain('\nsubset,"only --db 0,2 --pattern a:<*",,,,1,');
  expect(await report(path, 'html', filters)).toMatch(/<h1>Memory of part of .*\n.*--pattern a:&#60;\*/);
  for (const format of ['table', 'csv', 'html'])
    expect(await report(path, format)).not.toMatch(/only|part of/);
});

test.skipIf(!REDIS_SERVER)('arrays and vector sets are within 30% of MEMORY USAGE', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.close());
  const client = await connect(redis.url);
  onTestFinished(() => client.close());
  const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  const vector = (size, i) => times(size, (j) => Math.sin((i + 1) * (j + 1)));
  const commands = [3, 300].flatMap((count) => [
    ...[1, 100, 100_000].flatMap((gap) =>
      ['abc', 'x'.repeat(20)].map((text) => [
        'ARMSET',
        `array:${count}:${gap}:${text}`,
        ...times(count, (i) => [i * gap, text]).flat(),
      ]),
    ),
    ...[8, 128].flatMap((size) =>
      times(count, (i) => ['VADD', `vectors:${count}:${size}`, 'VALUES', size, ...vector(size, i), `e${i}`]),
    ),
  ]);
  await Promise.all([...commands, ['SAVE']].map((command) => client.send(command)));
  const rows = await estimates(join(redis.dir, 'dump.rdb'));
  expect(rows).toHaveLength(16);
  for (const [key, estimate] of rows) {
    const actual = await client.call('MEMORY', 'USAGE', key, 'SAMPLES', 0);
    expect.soft(Math.abs(estimate / actual - 1), `${key}: ${estimate} for ${actual}`).toBeLessThan(0.3);
  }
});

test.skipIf(!RDB_FIXTURES)("a module's value counts at its size once expanded", async () => {
  const csv = await report(join(RDB_FIXTURES, '../modules/modules.rdb'), 'csv');
  const rows = csv.split('\n').filter((line) => line.startsWith('encoding,"module'));
  expect(rows.length).toBeGreaterThanOrEqual(7);
  for (const row of rows.map((line) => line.split(',')))
    expect(Number(row.at(-1)), row[1]).toBeGreaterThan(Number(row.at(-2)));
});
