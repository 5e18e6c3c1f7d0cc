import { encodeCommand } from '@russet/resp';
import { openSocket } from '@russet/resp/client';
import { expect, onTestFinished, test } from 'vitest';
import { caughtUp, follow, HOST, russet, shows } from '../replication/nodes';
import { launch } from './program';
import { newFolder } from './support';

const SMALL_HEAP = [process.execPath, '--max-old-space-size=128'];
const WRITES = Number(process.env.PERSISTENCE_SCRIPT_WRITES ?? 400_000);
const NO_REWRITE = ['--auto-aof-rewrite-percentage', '0'];

/** Sends a MULTI of this many SETs, and says whether its EXEC was answered. */
async function sendTransaction(port, count) {
  const socket = await openSocket({ port });
  onTestFinished(() => void socket.destroy());
  const sets = Array.from({ length: count }, (_, i) => ['SET', `key:${i}`, 'value']);
  socket.write(
    Buffer.concat([['MULTI'], ...sets, ['EXEC'], ['ECHO', 'done']].map((each) => encodeCommand(each))),
  );
  let tail = '';
  return new Promise((resolve) => {
    socket.on('error', () => {}).on('close', () => resolve(false));
    socket.on('data', (chunk) => {
      tail = (tail + chunk).slice(-6);
      if (tail === 'done\r\n') resolve(true);
    });
  });
}

test('with a small heap, a long script kills neither a replica nor a restart', {
  timeout: 300_000,
}, async () => {
  const dirs = [newFolder(), newFolder()];
  const primary = await launch(
    dirs[0],
    [...NO_REWRITE, '--client-output-buffer-limit', 'replica 0 0 0'],
    SMALL_HEAP,
  );
  const replica = await launch(dirs[1], [...NO_REWRITE, '--replicaof', HOST, `${primary.port}`], SMALL_HEAP);
  const [writer, reader] = [await primary.open(), await replica.open()];
  await expect.poll(async () => `${await reader.call('INFO')}`).toMatch('master_link_status:up');
  await writer.call('EVAL', `for i = 1, ${WRITES} do redis.call('INCR', 'n') end`, 0);
  await expect.poll(async () => Number(await reader.call('GET', 'n')), { timeout: 200_000 }).toBe(WRITES);
  expect(`${await writer.call('INFO')}`).toMatch('sync_full:1\r');
  await Promise.all([primary.kill(), replica.kill()]);
  for (const dir of dirs) {
    const restarted = await (await launch(dir, [], SMALL_HEAP)).open();
    expect(Number(await restarted.call('GET', 'n'))).toBe(WRITES);
  }
});

test('with a small heap, a long MULTI kills neither the server nor its restart', async () => {
  const dir = newFolder();
  const server = await launch(dir, [], SMALL_HEAP);
  expect(await sendTransaction(server.port, 300_000)).toBe(true);
  await server.kill();
  expect(await (await (await launch(dir, [], SMALL_HEAP)).open()).call('DBSIZE')).toBe(300_000);
});

test("a queue counts against its client's query buffer limit at about its size on the wire", async () => {
  const node = await russet({ 'client-query-buffer-limit': '4mb' });
  // Each SET is 39 bytes.
  expect(await sendTransaction(node.port, 70_000)).toBe(true);
  expect(await sendTransaction(node.port, 150_000)).toBe(false);
  await shows(node, { client_query_buffer_limit_disconnections: '1' });
  expect(await node.call('DBSIZE')).toBe(70_000);
});

test("a replica's own limit does not cut it off from a transaction that its primary accepted", async () => {
  const [primary, replica] = [await russet(), await russet({ 'client-query-buffer-limit': '1mb' })];
  await follow(replica, primary);
  expect(await sendTransaction(primary.port, 70_000)).toBe(true);
  await caughtUp(primary, replica);
  expect(await replica.call('DBSIZE')).toBe(70_000);
  await shows(primary, { sync_full: '1', sync_partial_ok: '0' });
});
