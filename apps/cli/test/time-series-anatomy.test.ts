import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { createEngine } from 'russet';
import { expect, onTestFinished, test } from 'vitest';
import { TIME_SERIES } from '../src/explore/page/tours/time-series';
import { Workbench } from '../src/explore/page/workbench';
import { run } from '../src/inspect';
import { scratchFolder } from './program';
import { outputOf } from './rdb-files';

async function inspected(lines, ...args) {
  const db = createEngine();
  for (const line of lines) db.call(...line.split(' '));
  const file = join(scratchFolder(), 'dump.rdb');
  writeFileSync(file, db.snapshot());
  db.close();
  const output = await outputOf(() => run(['k', '--rdb', file, ...args]));
  return stripVTControlCharacters(String(output)).replace(/ +/g, ' ');
}

function workbench(...lines) {
  const bench = Workbench.forTour(TIME_SERIES);
  onTestFinished(() => bench.close());
  bench.perform(lines);
  return bench;
}

const samplesOf = (bench) => bench.scene().anatomy.structure.shares.flatMap(({ samples }) => samples);
const ringed = (bench) => samplesOf(bench).flatMap(({ time, isChanged }) => (isChanged ? [time] : []));

const LONG = [
  'TS.CREATE k CHUNK_SIZE 48',
  `EVAL "for i = 1, 200 do redis.call('TS.ADD', 'k', i * 10, i % 7) end" 0`,
];

test('inspect shows the bits of each sample, with labels and rules', async () => {
  const text = await inspected(
    [
      'TS.CREATE k RETENTION 2500 LABELS room \x1b[2J',
      'TS.CREATE hourly',
      'TS.CREATERULE k hourly AGGREGATION avg 3600000',
      'TS.MADD k 1000 20 k 2000 20 k 3000 21.5 k 3996 21',
    ],
    '--hex',
    '--find',
    '2500',
  );
  for (const line of [
    'room="\\x1b[2J"',
    'hourly (avg of 3600000 ms)',
    'Samples from 2500 on begin in chunk 0, behind 2 that must be decoded first.',
    '4 samples in 43 bits',
    '3000 21.5 16 bits 0 11 01111 000001 11',
    '3996 21 11 bits 10 11100 10 01',
  ])
    expect(text).toContain(line);
});

test('inspect shows uncompressed, empty and extreme series', async () => {
  const plain = await inspected(['TS.ADD k 255 -0 UNCOMPRESSED'], '--hex');
  expect(plain).toContain('255 -0 128 bits 0x00000000000000ff 0x8000000000000000');
  expect(await inspected(['TS.CREATE k'])).toContain('0 samples in 0 bits');
  const extreme = await inspected(['TS.ADD k 0 nan RETENTION 1', 'TS.ADD k 9223372036854775807 -1e308']);
  expect(extreme).toContain('0 NaN header past the retention');
  expect(extreme).toContain('9223372036854775807 -1e+308');
});

test.for([
  ['TS.ADD k 2010 1', '2010', ['2010']],
  ['TS.ADD k 1035 4.5', '1035', ['1035', '1040', '1050']],
  ['TS.DEL k 1030 1030', '1040', ['1040', '1050']],
  ['TS.RANGE k 1025 +', '1030', []],
])('%s turns to %s, and rings only what is written anew', ([line, time, expected]) => {
  const bench = workbench(...LONG);
  bench.perform([line]);
  expect(samplesOf(bench).map((sample) => sample.time)).toContain(time);
  expect(ringed(bench)).toEqual(expected);
});

test("a chunk's line keeps a spike among thousands of samples", () => {
  const bench = workbench(
    `EVAL "for i = 1, 3000 do redis.call('TS.ADD', 'k', i, i == 1234 and 9 or 1) end" 0`,
  );
  const [{ line }] = bench.scene().anatomy.structure.chunks;
  expect(line.length).toBeLessThanOrEqual(120);
  expect(line.filter(({ value }) => value === 9)).toEqual([{ x: 1233 / 2999, value: 9 }]);
});
