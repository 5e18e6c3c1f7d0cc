import { describe, expect, test } from 'vitest';
import { RawConnection } from '../support';
import { ioredis, serve } from './support';

async function open() {
  const server = await serve();
  return { server, faults: server.faults, client: await RawConnection.open(server.port) };
}

describe('fail', () => {
  test('refuses a command by name, as often as asked', async () => {
    const { server, faults, client } = await open();
    faults.fail('incr', { times: 2, error: 'LOADING not\r\nyet' });
    expect(await client.call('INCR', 'n')).toBe('-LOADING not  yet\r\n');
    expect(server.engine.call('INCR', 'n')).toBe(1);
    expect(await client.call('GET', 'n')).toBe('$1\r\n1\r\n');
    expect(await client.call('INCR', 'n')).toMatch(/^-LOADING/);
    expect(await client.call('INCR', 'n')).toBe(':2\r\n');
  });

  test.for(['CONFIG', 'config get', /^config get max/gi, (words) => words[2] === 'maxmemory'])(
    'matches by %s until it is removed',
    async (matcher) => {
      const { faults, client } = await open();
      const remove = faults.fail(matcher);
      for (let i = 0; i < 2; i++)
        expect(await client.call('CONFIG', 'GET', 'maxmemory')).toBe('-ERR injected failure\r\n');
      expect(await client.call('PING')).toBe('+PONG\r\n');
      remove();
      expect(await client.call('CONFIG', 'GET', 'maxmemory')).toMatch(/^\*2/);
    },
  );

  test('aborts a transaction, and spares the inside of a script', async () => {
    const { faults, client } = await open();
    faults.fail('SET');
    await client.call('MULTI');
    await client.call('SET', 'k', 'v');
    expect(await client.call('EXEC')).toMatch(/^-EXECABORT/);
    expect(await client.call('EVAL', "return redis.call('SET', 'k', 'v')", 0)).toBe('+OK\r\n');
  });
});

test('a fault that could never strike is refused', async () => {
  const { faults } = await open();
  expect(() => faults.fail('GET key')).toThrow("no command named 'GET key'");
  expect(() => faults.drop('GET', { times: 1.5 })).toThrow('positive integer');
  expect(() => faults.delay('GET', Number.NaN)).toThrow('Not a duration');
});

test('delay holds up one connection, and no other', async () => {
  const { server, faults, client } = await open();
  faults.delay('INCR', 3_600_000);
  client.send([['PING'], ['INCR', 'n'], ['SET', 'n', '5']]);
  await client.next();
  expect(await (await RawConnection.open(server.port)).call('GET', 'n')).toBe('$-1\r\n');
});

test('a delayed connection keeps its order', async () => {
  const { faults, client } = await open();
  faults.delay('INCR', 10);
  client.send([
    ['INCR', 'n'],
    ['INCR', 'n'],
    ['GET', 'n'],
  ]);
  const replies = [await client.next(), await client.next(), await client.next()];
  expect(replies.map(({ raw }) => raw)).toEqual([':1\r\n', ':2\r\n', '$1\r\n2\r\n']);
});

test('drop closes the connection after the earlier replies, and runs nothing more', async () => {
  const { server, faults, client } = await open();
  faults.drop('DEL');
  client.send([
    ['SET', 'k', 'v'],
    ['DEL', 'k'],
    ['SET', 'k', 'later'],
  ]);
  expect((await client.next()).raw).toBe('+OK\r\n');
  await expect(client.next()).rejects.toThrow('connection closed');
  expect(server.engine.call('GET', 'k')).toBe('v');
});

test('dropConnections spares the embedded connection', async () => {
  const { server, faults, client } = await open();
  await client.call('SET', 'k', 'v');
  expect(server.engine.call('GET', 'k')).toBe('v');
  faults.dropConnections();
  await expect(client.next()).rejects.toThrow('connection closed');
  expect(server.engine.call('GET', 'k')).toBe('v');
});

test('restart keeps the port and the data, and forgets scripts and pauses', async () => {
  const server = await serve();
  const { port, faults } = server;
  const redis = ioredis(server, { retryStrategy: () => 10, maxRetriesPerRequest: null }).on(
    'error',
    () => {},
  );
  await redis.set('k', 'v');
  const sha = await redis.script('LOAD', 'return 1');
  await redis.client('PAUSE', 100_000);
  const restarts = [faults.restart({ downtime: 100 }), faults.restart()];
  await expect(RawConnection.open(port)).rejects.toThrow();
  await Promise.all(restarts);
  expect([server.port, await redis.get('k')]).toEqual([port, 'v']);
  await expect(redis.evalsha(sha, 0)).rejects.toThrow('NOSCRIPT');
});

test('a server that is closed while down stays down', async () => {
  const { server, faults } = await open();
  const restart = faults.restart({ downtime: 1_000_000 });
  await server.close();
  await restart;
  await expect(RawConnection.open(server.port)).rejects.toThrow();
});
