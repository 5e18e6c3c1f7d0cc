import { once } from 'node:events';
import { readRdb } from '@russet/rdb';
import { encodeCommand } from '@russet/resp';
import { openSocket } from '@russet/resp/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Replica } from '../../apps/server/src/replication/replica';
import { crashCopy, diskError, intercept, newFolder, serve } from '../persistence/support';
import { caughtUp, eventually, follow, russet, shows } from './nodes';

async function durableReplicaOfNone() {
  const dir = newFolder();
  const [primary, replica] = [await russet(), await russet({}, { dir })];
  await primary.call('MSET', 'copied', 1, 'n', 1);
  await replica.call('SET', 'old', 1);
  await replica.call('SAVE');
  return { primary, replica, dir };
}

test('a replica that is promoted and killed just after its full sync keeps what it acknowledged', async () => {
  const { primary, replica, dir } = await durableReplicaOfNone();
  // No rewrite could end in time.
  await replica.call('CONFIG', 'SET', 'rdb-key-save-delay', 100_000_000);
  const blockingSyncs = [];
  const restore = ['fsyncSync', 'fdatasyncSync'].map((name) =>
    intercept(name, (sync, fd) => blockingSyncs.push(name) && sync(fd)),
  );
  await follow(replica, primary);
  await replica.call('REPLICAOF', 'NO', 'ONE');
  expect(await replica.call('INCR', 'n')).toBe(2);
  for (const each of restore) each();
  expect(blockingSyncs).toEqual([]);
  expect((await serve(crashCopy(dir))).call('MGET old copied n')).toEqual([null, '1', '2']);
});

test('a replica that cannot store the snapshot loads it all the same, and rewrites its AOF', async () => {
  const { primary, replica, dir } = await durableReplicaOfNone();
  const mend = intercept('write', (...args) => {
    mend();
    args.at(-1)(diskError('ENOSPC'));
  });
  await follow(replica, primary);
  await shows(replica, { aof_rewrites: '1', aof_rewrite_in_progress: '0' });
  expect(replica.warnings.join()).toMatch('ENOSPC');
  expect((await serve(crashCopy(dir))).call('MGET old copied')).toEqual([null, '1']);
});

test('a replica that misses a key which a script kept from it catches up by a full sync', async () => {
  const [primary, replica] = [await russet(), await russet()];
  await follow(replica, primary);
  await primary.call('EVAL', "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'a', 1)", 0);
  await primary.call('RENAME', 'a', 'b');
  await caughtUp(primary, replica);
  expect(await replica.call('GET', 'b')).toBe('1');
});

test('a replica that keeps giving up its snapshot waits for the next, and still gets it', async () => {
  const primary = await russet();
  const attempt = async () => {
    const socket = await openSocket({ port: primary.port });
    socket.write(encodeCommand(['PSYNC', '?', -1]));
    const [reply] = await once(socket, 'data');
    socket.destroy();
    await shows(primary, { connected_slaves: '0' });
    return String(reply);
  };
  const added = vi.spyOn(Replica.prototype, 'startFullSync');
  onTestFinished(() => added.mockRestore());
  await eventually(async () => {
    expect(await attempt()).toMatch(/^\+FULLRESYNC|^\n/);
    expect(added).toHaveBeenCalledWith(true);
  });
  expect(added.mock.calls.slice(0, 2)).toEqual([[false], [false]]);
  await follow(await russet(), primary);
});

test.for([
  ['functions', ['function']],
  ['', []],
])('rdb-filter-only %j sends a snapshot with no keys', async ([filter, kinds]) => {
  const primary = await russet();
  await primary.call('SET', 'a', 1);
  await primary.call('FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('f', function() end)");
  expect(await primary.call('REPLCONF', 'rdb-filter-only', filter)).toBe('OK');
  expect(await primary.call('SYNC')).toBe('-ERR Filtered replica requires EOF capability');
  const socket = await openSocket({ port: primary.port });
  onTestFinished(() => void socket.destroy());
  let received = '';
  socket.on('data', (chunk) => (received += chunk.toString('latin1')));
  socket.write(encodeCommand(['REPLCONF', 'capa', 'eof', 'rdb-only', 1, 'rdb-filter-only', filter]));
  await eventually(() => expect(received).toBe('+OK\r\n'));
  socket.write('SYNC\r\n');
  await eventually(() => expect(socket.destroyed).toBe(true));
  const [, , rdb] = /\$EOF:(\w{40})\r\n(.*)\1$/s.exec(received);
  const found = Array.from(readRdb(Buffer.from(rdb, 'latin1')), ({ kind }) => kind);
  expect(found.filter((kind) => kind === 'key' || kind === 'function')).toEqual(kinds);
});
