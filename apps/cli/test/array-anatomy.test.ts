import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { createEngine } from '@russet/keyspace';
import { expect, test } from 'vitest';
import { run } from '../src/inspect';
import { scratchFolder } from './program';
import { outputOf } from './rdb-files';

function inspector(...commands) {
  const db = createEngine();
  for (const command of commands) db.call(...command);
  const file = join(scratchFolder(), 'dump.rdb');
  writeFileSync(file, db.snapshot());
  return async (...args) => {
    const output = await outputOf(() => run(['k', '--rdb', file, ...args.map(String)]));
    return stripVTControlCharacters(String(output)).replace(/ +/g, ' ');
  };
}

const DENSE = ['ARSET', 'k', 0, ...'abcdefghijkl'];

test('inspect shows slices, slots and holes', async () => {
  const text = await inspector(
    DENSE,
    ['ARDEL', 'k', 3, 4],
    ['ARMSET', 'k', 12, 1_700_000_000_000, 2n ** 64n - 2n, 'a longer text'],
  )();
  for (const line of [
    'dense, from index 0: 11 of 16 slots in use',
    '[2] c inside its 8-byte slot\n [3] 2 holes\n [5] f',
    '[12] 1700000000000 inside its slot, two digits to a byte',
    'sparse: 1 of 4 slots in use',
    '[18446744073709551614] a longer text in a block that its slot points at\n 3 spare slots',
  ])
    expect(text).toContain(line);
});

test('an index is found on its page', async () => {
  const inspect = inspector(DENSE, ['ARMSET', 'k', 5000, 'x', 9000, 'y']);
  const text = await inspect('--find', 9000, '--count', 2);
  expect(text).toContain('Index 9,000 is offset 808 of the slice from 8,192. It is sparse');
  expect(text).toContain('[9000] y');
  expect(await inspect('--find', 20_000)).toContain('There is no such slice, so it is a hole.');
  await expect(inspect('--find', -1)).rejects.toThrow('An index is a whole number');
});

test('pages hold each element once', async () => {
  const indexes = Array.from({ length: 90 }, (_, i) => i ** 3);
  const inspect = inspector(['ARMSET', 'k', ...indexes.flatMap((index) => [index, 'v'])]);
  const met = [];
  for (let from = 0; from < indexes.length; from += 7) {
    const { slices } = JSON.parse(await inspect('--json', '--from', from, '--count', 7)).structure;
    met.push(...slices.flatMap(({ slots }) => slots.filter((slot) => 'at' in slot)));
  }
  expect(met.map(({ at, index }) => [at, Number(index)])).toEqual([...indexes.entries()]);
});
