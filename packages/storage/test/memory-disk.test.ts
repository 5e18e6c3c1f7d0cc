import { Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { newDisk, open, put, read } from './support';

function outcomes(disk, look) {
  const random = new Random(1);
  return [
    ...new Set(Array.from({ length: 2000 }, () => look(disk.afterPowerCut(() => random.fraction())))),
  ].sort();
}

test('a power cut loses, tears and reorders only the writes that are not synced', () => {
  const disk = newDisk();
  const file = disk.open('/data/f', 'write');
  disk.syncFolder('/data');
  file.write(Buffer.from('ab'), 2, 0);
  file.sync();
  file.write(Buffer.from('cd'), 2, 2);
  file.write(Buffer.from('e'), 1, 4);
  const found = outcomes(disk, (cut) => `${read(cut, '/data/f')}`.replaceAll('\0', '_'));
  expect(found).toEqual(expect.arrayContaining(['ab', 'abc', 'abc_', 'ab_d', 'ab__e', 'abcde']));
  for (const text of found) expect(text).toMatch(/^ab([c_]([d_][e_]?)?)?$/);
});

test('it keeps any selection of the names that are not synced', () => {
  const disk = newDisk();
  put(disk, '/data/a', '');
  disk.syncFolder('/data');
  disk.rename('/data/a', '/data/b');
  put(disk, '/data/c', '');
  expect(outcomes(disk, (cut) => cut.list('/data').join(''))).toEqual(['a', 'ac', 'b', 'bc']);
});

test('an open file cannot be removed, renamed or replaced', () => {
  const disk = newDisk();
  for (const name of 'ab') put(disk, `/data/${name}`, '');
  disk.open('/data/a', 'read');
  expect(() => disk.remove('/data/a')).toThrow('is open');
  expect(() => disk.rename('/data/a', '/data/c')).toThrow('is open');
  expect(() => disk.rename('/data/b', '/data/a')).toThrow('is open');
});

test('a save that is given up in the middle of a write is removed once that ends', async () => {
  const disk = newDisk();
  const { call, step, settle, shutDown } = open(disk, { appendonly: false });
  call('BGSAVE');
  await step();
  shutDown();
  expect(disk.list('/data')).toHaveLength(2);
  await settle();
  expect(disk.list('/data')).toEqual(['dump.rdb']);
});
