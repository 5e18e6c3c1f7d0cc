import { Random } from '@russet/bytes/internals';
import { createEngine } from '@russet/keyspace';
import { receiveSnapshot } from '@russet/storage';
import { expect, test } from 'vitest';
import { newDisk, open } from './support';

function snapshot() {
  const primary = createEngine();
  primary.call('SET', 'n', 41);
  const bytes = primary.snapshot();
  primary.close();
  return bytes;
}

function receive(core, bytes, onLoaded = () => {}) {
  async function* chunks() {
    yield bytes;
  }
  return receiveSnapshot(core, { chunks: chunks(), whenWritable: async (change) => change(), onLoaded });
}

test('under always, the very first write after a full sync survives a power cut', async () => {
  const disk = newDisk();
  const { core, call, step } = open(disk, { appendfsync: 'always' });
  let isLoaded = false;
  void receive(core, snapshot(), () => {
    isLoaded = true;
  });
  while (!isLoaded) await step();
  call('INCR n');
  const random = new Random(1);
  for (let i = 0; i < 20; i++)
    expect(open(disk.afterPowerCut(() => random.fraction())).call('GET n')).toBe('42');
});

test('a damaged snapshot leaves the AOF as it was', async () => {
  const disk = newDisk();
  const { core, call, settle } = open(disk);
  call('INCR n');
  const before = disk.list('/data/appendonlydir').sort();
  const outcome = receive(core, snapshot().subarray(0, -1)).catch((error) => error);
  await settle();
  expect((await outcome).name).toBe('RdbError');
  call('INCR n');
  expect(disk.list('/data/appendonlydir').sort()).toEqual(before);
  expect(open(disk.afterKill()).call('GET n')).toBe('2');
});
