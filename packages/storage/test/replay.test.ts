import { OutOfMemoryError } from '@russet/bytes';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newDisk, open, put, read } from './support';

const FOLDER = '/data/appendonlydir';
const INCREMENT = `${FOLDER}/appendonly.aof.1.incr.aof`;

test('a command that gets an ordinary error is logged with its offset, and passed over', () => {
  const disk = newDisk();
  const { engine, call } = open(disk);
  const hide = (key) =>
    engine.call('EVAL', "redis.set_repl(redis.REPL_NONE) redis.call('SET', KEYS[1], 1)", 1, key);
  for (const key of 'ab') hide(key);
  for (const line of ['RENAME a x', 'MULTI', 'INCR n', 'RENAME b y', 'INCR n', 'EXEC', 'INCR n']) call(line);
  const restarted = open(disk.afterKill());
  expect(restarted.call('MGET x y n')).toEqual([null, null, '3']);
  expect(restarted.log.filter((line) => line.startsWith('Passed over'))).toEqual(
    ['a', 'b'].map((key) => {
      const offset = read(disk, INCREMENT).indexOf(`*3\r\n$6\r\nRENAME\r\n$1\r\n${key}`);
      return `Passed over in ${INCREMENT}: the command "RENAME" "${key}" failed: "ERR no such key" (offset ${offset})`;
    }),
  );
});

test('lack of memory stops the start', () => {
  const disk = newDisk();
  const { core, call } = open(disk);
  call('SET a 1');
  const room = vi.spyOn(Object.getPrototypeOf(core.context.heap), 'ensureRoom').mockImplementation(() => {
    throw new OutOfMemoryError('none is left');
  });
  onTestFinished(() => room.mockRestore());
  expect(() => open(disk.afterKill())).toThrow(/"SET" "a" failed: "OOM/);
});

test('transactions that lie across the chunks of a file run once and in order', () => {
  const disk = newDisk();
  const { engine, call } = open(disk);
  for (const count of [2, 9000, 3, 30_000, 2])
    engine.call('EVAL', `for i = 1, ${count} do redis.call('RPUSH', 'list', i) end`, 0);
  expect(open(disk.afterKill()).call('DEBUG DIGEST')).toBe(call('DEBUG DIGEST'));
});

test('zeros are a gap left by a power cut only after what is known to be synced', async () => {
  const disk = newDisk();
  const { call, tick, settle } = open(disk);
  for (const line of ['SET a 1', 'SET b 1']) call(line);
  tick();
  await settle();
  tick();
  for (const line of ['SET c 1', 'SET d 1', 'SET e 1']) call(line);
  const zeroed = (key) => {
    const copy = disk.afterKill();
    const bytes = read(copy, INCREMENT);
    const at = bytes.indexOf(`*3\r\n$3\r\nSET\r\n$1\r\n${key}`);
    put(copy, INCREMENT, bytes.fill(0, at, at + 10));
    return { copy, tail: bytes.subarray(at) };
  };
  expect(() => open(zeroed('b').copy)).toThrow('damaged');
  expect(() => open(zeroed('d').copy, { 'aof-load-truncated': false })).toThrow('damaged');
  const { copy, tail } = zeroed('d');
  expect(open(copy).call('MGET a b c d e')).toEqual(['1', '1', '1', null, null]);
  expect(read(copy, `${FOLDER}/${copy.list(FOLDER).find((name) => name.includes('.cut-'))}`)).toEqual(tail);
});
