import { once } from 'node:events';
import { WatchError } from 'redis';
import { describe, expect, test, vi } from 'vitest';
import { ioredis, nodeRedis, serve } from './support';

describe.for([2, 3])('ioredis with RESP%i', (protocol) => {
  test('commands, pipelines and transactions', async () => {
    const redis = ioredis(await serve({ config: { requirepass: 'pw' } }), {
      protocol,
      password: 'pw',
      db: 2,
    });
    const blob = Buffer.alloc(300_000, Buffer.of(0, 13, 10, 255));
    await redis.set('blob', blob);
    expect(blob.equals(await redis.getBuffer('blob'))).toBe(true);
    expect(await redis.client('INFO')).toMatch(new RegExp(`db=2 .* resp=${protocol} `));
    expect(await redis.pipeline().hset('h', { a: 1 }).hgetall('h').exec()).toEqual([
      [null, 1],
      [null, { a: '1' }],
    ]);
    const [[error], [, count]] = await redis.multi().incr('h').incr('n').exec();
    expect([error.message, count]).toEqual([expect.stringMatching(/^WRONGTYPE/), 1]);
  });

  test('scripts and scans', async () => {
    const redis = ioredis(await serve(), { protocol });
    redis.defineCommand('fill', {
      numberOfKeys: 0,
      lua: "for i = 1, ARGV[1] do redis.call('SET', 'k' .. i, i) end",
    });
    await redis.fill(1);
    await redis.fill(500);
    expect(new Set((await redis.scanStream({ match: 'k*' }).toArray()).flat()).size).toBe(500);
  });

  test('blocking, pub/sub and MONITOR', async () => {
    const server = await serve();
    const [redis, listener] = [ioredis(server, { protocol }), ioredis(server, { protocol })];
    const popped = listener.blpop('jobs', 0);
    await expect.poll(() => redis.info('clients')).toContain('blocked_clients:1');
    await redis.rpush('jobs', 'a');
    expect(await popped).toEqual(['jobs', 'a']);
    await listener.psubscribe('news.*');
    const monitor = await redis.monitor();
    const [message, [, seen]] = await Promise.all([
      once(listener, 'pmessage'),
      once(monitor, 'monitor'),
      redis.publish('news.a', 'hi'),
    ]);
    monitor.disconnect();
    expect([message, seen]).toEqual([
      ['news.*', 'news.a', 'hi'],
      ['publish', 'news.a', 'hi'],
    ]);
  });
});

describe.for([2, 3])('node-redis with RESP%i', (RESP) => {
  test('typed replies', async () => {
    const redis = await nodeRedis(await serve(), { RESP });
    await redis.zAdd('board', { score: 1.5, value: 'ann' });
    await redis.hSet('h', { a: 1 });
    await redis.xAdd('s', '1-1', { f: 'v' });
    expect(await redis.zRangeWithScores('board', 0, -1)).toEqual([{ score: 1.5, value: 'ann' }]);
    expect(await redis.hGetAll('h')).toEqual({ a: '1' });
    expect(await redis.hExpire('h', 'a', 60)).toEqual([1]);
    expect(await redis.xRange('s', '-', '+')).toEqual([{ id: '1-1', message: { f: 'v' } }]);
    expect(await redis.xInfoStream('s')).toMatchObject({ length: 1, 'last-generated-id': '1-1' });
  });

  test('WATCH and pub/sub', async () => {
    const server = await serve();
    const redis = await nodeRedis(server, { RESP });
    await redis.watch('k');
    server.engine.call('SET', 'k', 'theirs');
    await expect(redis.multi().set('k', 'ours').exec()).rejects.toThrow(WatchError);
    const listener = vi.fn();
    await redis.subscribe('news', listener);
    server.engine.call('PUBLISH', 'news', 'hi');
    await expect.poll(() => listener.mock.calls).toEqual([['hi', 'news']]);
  });
});

test("node-redis's client-side cache serves repeats, and hears of writes, expiry and restores", async () => {
  const server = await serve();
  const { engine } = server;
  const redis = await nodeRedis(server, { RESP: 3, clientSideCache: { ttl: 0, maxEntries: 0 } });
  engine.call('SET', 'k', 'first');
  const snapshot = engine.snapshot();
  for (let i = 0; i < 3; i++) expect(await redis.get('k')).toBe('first');
  expect(engine.call('INFO', 'commandstats')).toContain('cmdstat_get:calls=1,');
  engine.call('SET', 'k', 'second', 'EX', 1000);
  await expect.poll(() => redis.get('k')).toBe('second');
  engine.clock.advance(1_000_001);
  await expect.poll(() => redis.get('k')).toBe(null);
  engine.restore(snapshot);
  await expect.poll(() => redis.get('k')).toBe('first');
});
