import { fstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  connectTo,
  contentsOf,
  crashCopy,
  diskError,
  FIRST_INCREMENT,
  intercept,
  namesIn,
  newFolder,
  resp,
  serve,
} from './support';

/** Lets three bytes through, as a disk that fills in the middle of a write does. */
function fillDisk() {
  let hasRoom = false;
  return intercept('writeSync', (write, fd, bytes, offset, length, position) => {
    if (typeof position !== 'number' || bytes[0] !== '*'.charCodeAt(0))
      return write(fd, bytes, offset, length, position);
    hasRoom = !hasRoom;
    if (hasRoom) return write(fd, bytes, offset, 3, position);
    throw diskError('ENOSPC');
  });
}

const failBackgroundWrites = () => intercept('write', (...args) => args.at(-1)(diskError('ENOSPC')));

test('a full disk refuses writes, serves reads, and recovers', async () => {
  const { server, call, until, dir } = await serve(newFolder());
  const client = await connectTo(server);
  await client.call('SET', 'a', '1');
  const makeRoom = fillDisk();
  client.send([
    ['SET', 'b', '1'],
    ['SET', 'c', '1'],
  ]);
  for (const _ of 'bc') expect((await client.next()).raw).toMatch(/^-MISCONF .*ENOSPC.*not on disk yet/);
  expect(await client.call('SET', 'd', '1')).toBe(
    '-MISCONF Errors writing to the AOF file: ENOSPC: injected\r\n',
  );
  expect(await client.call('EVAL', "return redis.call('SET','d',1)", 0)).toMatch('MISCONF');
  expect(await client.call('GET', 'a')).toBe('$1\r\n1\r\n');
  expect(readFileSync(join(dir, FIRST_INCREMENT), 'latin1')).toBe(resp('SELECT 0', 'SET a 1'));
  makeRoom();
  await until('aof_last_write_status', 'ok');
  expect(await client.call('SET', 'e', '1')).toBe('+OK\r\n');
  expect((await serve(crashCopy(dir))).call('DEBUG DIGEST')).toBe(call('DEBUG DIGEST'));
});

test('an embedded write that misses the file throws, and a rewrite gets past a file that cannot grow', async () => {
  const { call, idle, dir } = await serve(newFolder());
  const makeRoom = fillDisk();
  expect(() => call('INCR n')).toThrow(/^MISCONF/);
  call('BGREWRITEAOF');
  makeRoom();
  await idle();
  expect(call('INCR n')).toBe(2);
  expect((await serve(crashCopy(dir))).call('GET n')).toBe('2');
});

test('after a failed fsync the AOF is written afresh', async () => {
  const { call, until, info, dir } = await serve(newFolder(), { appendfsync: 'always' });
  const mend = intercept('fdatasyncSync', () => {
    throw diskError('EIO');
  });
  expect(() => call('INCR n')).toThrow(/^MISCONF .*EIO/);
  mend();
  await until('aof_last_write_status', 'ok');
  expect([info('aof_rewrites'), call('INCR n')]).toEqual(['1', 2]);
  expect((await serve(crashCopy(dir))).call('GET n')).toBe('2');
});

test('everysec syncs off the main thread', async () => {
  const { call } = await serve(newFolder());
  const syncs = [];
  for (const name of ['fdatasync', 'fdatasyncSync'])
    intercept(name, (sync, ...args) => syncs.push(name) && sync(...args));
  call('SET a 1');
  await expect.poll(() => syncs, { timeout: 30_000 }).toEqual(['fdatasync']);
});

test('a rewrite syncs a large increment off the main thread', async () => {
  const { server, call, idle, info, dir } = await serve(newFolder(), { appendfsync: 'no' });
  const blockingSyncs = [];
  intercept('fdatasyncSync', (sync, fd) => {
    if (fstatSync(fd).size > 1 << 20) blockingSyncs.push(fd);
    sync(fd);
  });
  server.engine.call('SET', 'big', 'x'.repeat(2 << 20));
  call('BGREWRITEAOF');
  expect(info('aof_rewrite_in_progress')).toBe('1');
  await idle();
  expect([blockingSyncs, info('aof_rewrites'), info('aof_last_bgrewrite_status')]).toEqual([[], '1', 'ok']);
  expect((await serve(crashCopy(dir))).call('STRLEN big')).toBe(2 << 20);
});

test('a replica with a full disk does not hoard what it cannot write', async () => {
  const primary = await serve(undefined);
  const { call, until, info, dir } = await serve(newFolder(), {
    replicaof: `127.0.0.1 ${primary.server.port}`,
  });
  await expect.poll(() => call('INFO replication')).toMatch('master_link_status:up');
  const makeRoom = fillDisk();
  for (let i = 0; i < 65; i++) primary.server.engine.call('SET', 'a', Buffer.alloc(1 << 20, i));
  await until('aof_rewrites', '1');
  expect(Number(info('aof_buffer_length'))).toBeLessThan(2 << 20);
  makeRoom();
  await until('aof_last_write_status', 'ok');
  await expect.poll(() => call('GETRANGE a 0 0')).toBe('@');
  await until('aof_buffer_length', '0');
  expect((await serve(crashCopy(dir))).call('GETRANGE a 0 0')).toBe('@');
});

test('a failed rewrite leaves a whole AOF, and writes go on', async () => {
  const { call, idle, info, dir } = await serve(newFolder());
  failBackgroundWrites();
  for (const line of ['INCR n', 'BGREWRITEAOF', 'INCR n']) call(line);
  await idle();
  expect([info('aof_last_bgrewrite_status'), call('INCR n')]).toEqual(['err', 3]);
  expect(Object.keys(contentsOf(dir)).join()).not.toMatch('temp');
  expect((await serve(crashCopy(dir))).call('GET n')).toBe('3');
});

test('an AOF that cannot be started refuses writes until it can', async () => {
  const { server, call, until, dir } = await serve(newFolder(), { save: '' });
  const makeRoom = failBackgroundWrites();
  for (const line of ['INCR n', 'CONFIG SET appendonly yes', 'INCR n']) call(line);
  await until('aof_last_bgrewrite_status', 'err');
  expect(() => call('INCR n')).toThrow(/^MISCONF/);
  makeRoom();
  server.engine.clock.advance(5000);
  await until('aof_last_write_status', 'ok');
  expect((await serve(crashCopy(dir))).call('GET n')).toBe('2');
});

test('a failed BGSAVE keeps the old file, and refuses writes as configured', async () => {
  const { call, idle, dir } = await serve(newFolder(), { appendonly: false });
  call('SAVE');
  const before = contentsOf(dir);
  const makeRoom = failBackgroundWrites();
  for (const line of ['INCR n', 'BGSAVE']) call(line);
  await idle();
  expect([contentsOf(dir), namesIn(dir)]).toEqual([before, ['dump.rdb']]);
  expect(() => call('INCR n')).toThrow(/^MISCONF .* RDB snapshots/);
  call('CONFIG SET stop-writes-on-bgsave-error no');
  expect(call('INCR n')).toBe(2);
  call('CONFIG SET stop-writes-on-bgsave-error yes');
  makeRoom();
  call('BGSAVE');
  await idle();
  expect(call('INCR n')).toBe(3);
});

test('a file system that cannot sync folders is used all the same', async () => {
  const refused = [];
  intercept('fsyncSync', () => {
    refused.push('now');
    throw diskError('EINVAL');
  });
  intercept('fsync', (_, __, done) => refused.push('later') && done(diskError('EINVAL')));
  const { call, idle, info, dir } = await serve(newFolder());
  for (const line of ['INCR n', 'SAVE', 'BGSAVE', 'BGREWRITEAOF']) call(line);
  await idle();
  expect(new Set(refused)).toEqual(new Set(['now', 'later']));
  expect(['rdb_last_bgsave_status', 'aof_last_bgrewrite_status'].map(info)).toEqual(['ok', 'ok']);
  expect((await serve(crashCopy(dir))).call('GET n')).toBe('1');
});

test('a folder whose sync fails stops the start', async () => {
  intercept('fsyncSync', () => {
    throw diskError('EIO');
  });
  await expect(serve(newFolder())).rejects.toThrow('EIO');
});
