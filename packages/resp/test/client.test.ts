import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, REDIS_SERVER, startRedis } from '../../../tests/support';
import { connect, parseUrl, ServerError } from '../src/client';

/** A server that does `answer` to whatever it is sent. */
async function fakeServer(answer) {
  const server = createServer((socket) => socket.on('data', () => answer(socket)).on('error', () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { port: server.address().port };
}

test.each([
  ['redis://', {}],
  ['redis://example.test:7000/3', { host: 'example.test', port: 7000, db: 3 }],
  ['rediss://ann:p%40ss@[::1]/', { host: '::1', tls: {}, username: 'ann', password: 'p@ss' }],
  ['redis://:secret@h', { host: 'h', password: 'secret' }],
  ['redis://ann:a#/?@:é@h/1', { host: 'h', db: 1, username: 'ann', password: 'a#/?@:é' }],
  ['redis://:caf%E9@h', { host: 'h', password: Buffer.from('café', 'latin1') }],
  ['redis://ann:@h', { host: 'h', username: 'ann', password: '' }],
  ['redis://secret@h', { host: 'h', password: 'secret' }],
])('parses %s', (url, options) => expect(parseUrl(url)).toEqual(options));

test.each(['http://h', 'localhost:6379', 'redis://h/x', 'redis://:secret@h:99999', 'redis://:secret%@h'])(
  'refuses %s',
  (url) => {
    expect(() => parseUrl(url)).toThrow(/^Invalid URL(?!.*secret)/);
  },
);

test('reports a refused connection', async () => {
  await expect(connect({ port: await freePort() })).rejects.toThrow('ECONNREFUSED');
});

test.each([
  ['closes', (socket) => socket.end(), 'Server closed the connection'],
  ['is silent', () => {}, 'No reply within 200 ms'],
  ['speaks HTTP', (socket) => socket.write('HTTP/1.1 400\r\n'), 'Protocol error'],
  ['nests without end', (socket) => socket.write('*1\r\n'.repeat(50_000)), 'Protocol error'],
])('fails waiting and later calls when the server %s', async (_, answer, message) => {
  const client = await connect({ ...(await fakeServer(answer)), timeout: 200 });
  await Promise.all([1, 2].map(() => expect(client.call('PING')).rejects.toThrow(message)));
  await expect(client.call('PING')).rejects.toThrow(message);
});

test("time in which this process is busy is not the server's silence", async () => {
  const address = await fakeServer((socket) => socket.write('+PONG\r\n'));
  const withPause = async (promise) => {
    await new Promise(setImmediate);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
    return promise;
  };
  const client = await withPause(connect({ ...address, timeout: 30 }));
  onTestFinished(() => client.close());
  for (let i = 0; i < 3; i++) expect(String(await withPause(client.call('PING')))).toBe('PONG');
});

describe.skipIf(!REDIS_SERVER)('with Redis', () => {
  test('logs in, selects, pipelines and keeps values exact', async () => {
    const redis = await startRedis(['--requirepass', 'p@ss', '--unixsocket', 'redis.sock']);
    onTestFinished(redis.close);
    await expect(connect({ port: redis.port, password: 'wrong' })).rejects.toThrow('WRONGPASS');

    const client = await connect(`redis://:p%40ss@127.0.0.1:${redis.port}/2`);
    const counts = await Promise.all(Array.from({ length: 5000 }, () => client.call('INCR', 'n')));
    expect(counts).toEqual(counts.map((_, i) => i + 1));
    expect(await client.call('DECRBY', 'big', 2n ** 63n - 1n)).toBe(1n - 2n ** 63n);
    await expect(client.call('LPOP', 'n')).rejects.toThrow(ServerError);
    const values = [1, 2, 3].map((fill) => Buffer.alloc(300_000, fill));
    const echoes = await Promise.all(values.map((value) => client.call('ECHO', value)));
    expect(Buffer.concat(echoes).equals(Buffer.concat(values))).toBe(true);
    client.close();

    const local = await connect({ path: join(redis.dir, 'redis.sock'), password: 'p@ss', db: 2 });
    expect(await local.call('MGET', 'n', 'none')).toEqual([Buffer.from('5000'), null]);
    local.close();
  });
});
