import { readFileSync } from 'node:fs';
import { Random } from '@russet/bytes/internals';
import { MemoryDisk } from '@russet/storage';
import { expect, test } from 'vitest';
import { FakeOpfs, mount } from './fake-opfs';
import { newDisk, open, put, read } from './support';

const PLACES = ['worker', 'page'];

const filesOf = (disk) =>
  Object.fromEntries(
    disk.list('/data').map((name) => [name, read(disk, `/data/${name}`).toString('base64')]),
  );

test.for([1, 2, 3])('files are those of a plain disk, whoever opens them next (seed %i)', async (seed) => {
  const random = new Random(seed);
  const [raw, model] = [new MemoryDisk(), newDisk()];
  const anyPath = () => `/data/${'abü'[random.below(3)]}`;
  let mostSlots = 0;
  for (let visit = 0; visit < 12; visit++) {
    const disk = await mount(raw, visit % 3 === 2 ? 'worker' : 'page');
    expect(filesOf(disk)).toEqual(filesOf(model));
    for (let i = 0; i < 12; i++) {
      const [path, other, kind] = [anyPath(), anyPath(), random.below(20)];
      const size = model.stat(path)?.size ?? 0;
      const position = random.below(size + 1);
      const bytes = Buffer.alloc(random.below(2) ? random.below(600_000) : 9, `${visit}.${i}`);
      for (const each of [disk, model]) {
        if (kind === 0) each.remove(path);
        else if (kind === 1 && size > 0 && other !== path) each.rename(path, other);
        else {
          const file = each.open(path, 'write');
          if (kind < 5) file.truncate(position);
          else file.write(bytes, bytes.length, kind < 8 ? position : size);
          file.close();
        }
      }
      if (random.below(2)) await disk.stored();
      for (const file of disk.files.values())
        mostSlots = Math.max(mostSlots, (file.slots ?? file.extents).length);
    }
    await disk.release();
    const needed = model.list('/data').reduce((sum, name) => sum + model.stat(`/data/${name}`).size, 0);
    expect(new FakeOpfs(raw).usage).toBe(needed + 2 * 4096);
  }
  expect(mostSlots).toBeGreaterThan(1);
});

function fixture() {
  const raw = new MemoryDisk();
  const files = JSON.parse(readFileSync(new URL('fixtures/opfs-1.json', import.meta.url), 'utf8'));
  for (const name in files) put(raw, `/${name}`, Buffer.from(files[name], 'base64'));
  return raw;
}

test.for(PLACES)('a %s opens format 1, as Chromium has stored it', async (place) => {
  const { call, shutDown } = open(await mount(fixture(), place), { save: '', appendonly: 'yes' });
  expect(call('LRANGE visits 0 -1')).toEqual(['worker', 'rewritten', 'page']);
  shutDown();
});

const bothTables = (change) => (raw) => {
  for (const path of ['/table-0', '/table-1']) put(raw, path, change(read(raw, path).toString('latin1')));
};

test.for([
  ['format 2, which needs a later release', bothTables((text) => text.replace('opfs 1', 'opfs 2'))],
  ['table of names is missing or damaged', bothTables((text) => text.replace('folders', 'folding'))],
  [
    /slot-\d+, which holds appendonlydir\/.* is missing/,
    (raw) => raw.remove(`/${raw.list('/').find((name) => read(raw, `/${name}`).includes('REDIS'))}`),
  ],
])('a folder is refused, and left as it is: %s', async ([message, damage]) => {
  for (const place of PLACES) {
    const raw = fixture();
    damage(raw);
    const contents = () => raw.list('/').map((name) => read(raw, `/${name}`));
    const before = contents();
    await expect(mount(raw, place)).rejects.toThrow(message);
    expect(contents()).toEqual(before);
  }
});
