import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { startServer } from '@russet/server';
import { MultiRegionRatelimit, Ratelimit } from '@upstash/ratelimit';
import { Redis } from '@upstash/redis';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { closing, serve } from './support';

async function open(options = {}) {
  const server = await serve({ http: true, ...options });
  return { server, redis: new Redis({ ...server.http, retry: false }) };
}

const untilInfo = ({ engine }, text) =>
  expect.poll(() => engine.call('INFO'), { interval: 5 }).toContain(text);

/** Sends a request's head as it is written, which `fetch` would tidy. */
function raw({ http }, line, ...headers) {
  const socket = connect(Number(new URL(http.url).port), '127.0.0.1').on('error', () => {});
  socket.write(
    [`${line} HTTP/1.1`, 'host: test', `authorization: Bearer ${http.token}`, ...headers, '\r\n'].join(
      '\r\n',
    ),
  );
  return closing(socket, () => socket.destroy());
}

const firstChunk = async (socket) => String((await once(socket, 'data'))[0]);

describe('@upstash/redis', () => {
  test('runs commands, pipelines, transactions and scripts', async () => {
    const { server, redis } = await open();
    const user = { name: 'Zoë 🍎', tags: ['OK'] };
    expect(await redis.set('user', user, { ex: 60 })).toBe('OK');
    expect(await Promise.all([redis.get('user'), redis.ttl('user'), redis.get('none')])).toEqual([
      user,
      60,
      null,
    ]);
    expect(await redis.pipeline().hset('h', { a: 1, b: true }).hgetall('h').exec()).toEqual([
      2,
      { a: 1, b: true },
    ]);
    expect(await redis.multi().zadd('z', { score: 1.5, member: 'm' }).zscore('z', 'm').exec()).toEqual([
      1, 1.5,
    ]);
    expect(await redis.createScript("return redis.call('INCRBY', KEYS[1], ARGV[1])").exec(['n'], ['5'])).toBe(
      5,
    );
    await expect(redis.lpop('user')).rejects.toThrow('WRONGTYPE');
    expect(server.engine.call('GET', 'user')).toBe(JSON.stringify(user));
    await expect(new Redis({ ...server.http, token: 'wrong' }).ping()).rejects.toThrow('WRONGPASS');
  });

  test('subscribes, and frees its clients when it stops', async () => {
    const { server, redis } = await open();
    const seen = [];
    const [channel, pattern] = [redis.subscribe('news'), redis.psubscribe('n*')];
    channel.on('message', (event) => seen.push(event));
    pattern.on('pmessage', (event) => seen.push(event));
    await untilInfo(server, 'pubsub_clients:2');
    expect(await redis.publish('news', { id: 1 })).toBe(2);
    await expect.poll(() => seen.length, { interval: 5 }).toBe(2);
    expect(seen).toMatchObject(Array(2).fill({ channel: 'news', message: { id: 1 } }));
    await Promise.all([channel.unsubscribe(), pattern.unsubscribe()]);
    await untilInfo(server, 'connected_clients:1\r');
  });

  test('meets the faults of a server', async () => {
    const { server, redis } = await open();
    server.faults.fail('get', { times: 1 });
    await expect(redis.get('k')).rejects.toThrow('injected failure');
    const remove = server.faults.drop('get');
    await expect(redis.get('k')).rejects.toThrow('fetch failed');
    remove();
    server.faults.delay('set', 10);
    await server.faults.restart();
    expect(await redis.set('k', 1)).toBe('OK');
  });
});

describe('@upstash/ratelimit', () => {
  /** The windows go by the caller's clock, which is held at the start of one. */
  async function expectThreeAnHour(makeLimit, regions = []) {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date('2040-01-01T00:00:00Z') });
    onTestFinished(() => void vi.useRealTimers());
    const limit = await makeLimit();
    const attempt = async (name) => {
      const { success, pending, reason } = await limit.limit(name);
      await pending;
      return reason === 'timeout' ? reason : success;
    };
    const results = [];
    for (const name of ['ann', 'ann', 'ann', 'ann', 'bob']) results.push(await attempt(name));
    expect(results).toEqual([true, true, true, false, true]);
    expect((await limit.getRemaining('bob')).remaining).toBe(2);
    await limit.resetUsedTokens('ann');
    // With several regions, it does not wait for them.
    for (const redis of regions) await expect.poll(() => redis.keys('*ann*'), { interval: 5 }).toEqual([]);
    expect(await attempt('ann')).toBe(true);
  }

  test.each([
    ['fixedWindow', [3, '1 h']],
    ['slidingWindow', [3, '1 h']],
    ['tokenBucket', [3, '1 h', 3]],
    ['cachedFixedWindow', [3, '1 h']],
  ])('%s', async (name, args) => {
    const { redis } = await open();
    const ephemeralCache = name === 'cachedFixedWindow' && new Map();
    await expectThreeAnHour(
      () => new Ratelimit({ redis, limiter: Ratelimit[name](...args), ephemeralCache }),
    );
  });

  test.each(['fixedWindow', 'slidingWindow'])('%s across two regions', async (name) => {
    const redis = [(await open()).redis, (await open()).redis];
    await expectThreeAnHour(
      () =>
        new MultiRegionRatelimit({
          redis,
          limiter: MultiRegionRatelimit[name](3, '1 h'),
          ephemeralCache: false,
        }),
      redis,
    );
  });

  test('with analytics and a dynamic limit', async () => {
    const { server, redis } = await open();
    await expectThreeAnHour(async () => {
      const limit = new Ratelimit({
        redis,
        limiter: Ratelimit.slidingWindow(100, '1 h'),
        analytics: true,
        dynamicLimits: true,
        ephemeralCache: false,
      });
      await limit.setDynamicLimit({ limit: 3 });
      return limit;
    });
    expect(server.engine.call('KEYS', '*:events:*')).toHaveLength(1);
  });
});

describe('the listener', () => {
  test('is off by default, and never opens without a token', async () => {
    expect((await serve()).http).toBeUndefined();
    await expect(startServer({ config: { 'http-port': 1 } })).rejects.toThrow(
      'http-port needs an http-token',
    );
    await expect(startServer({ http: { token: '' } })).rejects.toThrow('needs an http-token');
    await expect(startServer({ http: { token: undefined } })).rejects.toThrow('its value is undefined');
    await expect(startServer({ http: { token: 'a secret' } })).rejects.toThrow(/^(?!.*secret).*a token has/);
    await expect(startServer({ http: { password: 'x' } })).rejects.toThrow("no option 'password'");
  });

  test('shows only the hash of its token, which is no token but can stand for it in a setting', async () => {
    const lines = [];
    const { server, redis } = await open({ log: (_, line) => lines.push(line) });
    const [, hash] = await redis.exec(['CONFIG', 'GET', 'http-token']);
    expect(hash).toMatch(/^#[\da-f]{64}$/);
    expect(
      [lines, server.engine.call('CONFIG', 'GET', '*'), server.engine.call('INFO')].join(),
    ).not.toContain(server.http.token);
    const { url } = (await serve({ http: true, config: { 'http-token': hash } })).http;
    expect(await new Redis({ url, token: server.http.token }).ping()).toBe('PONG');
    await expect(new Redis({ url, token: hash }).ping()).rejects.toThrow('WRONGPASS');
  });

  test('binds as the RESP port does, runs as its user, and counts against maxclients', async () => {
    const { server, redis } = await open({ host: '127.0.0.1', http: { token: 'mine', user: 'ann' } });
    expect(server.http).toEqual({ url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/), token: 'mine' });
    server.engine.call('ACL', 'SETUSER', 'ann', 'on', '+@all');
    expect(await redis.exec(['CLIENT', 'INFO'])).toMatch(/ addr=127\.0\.0\.1:\d+ .* user=ann /);
    server.engine.call('CONFIG', 'SET', 'maxclients', 1);
    await expect(redis.ping()).rejects.toThrow('max number of clients');
  });

  test('keeps a path as it was sent, or refuses it', async () => {
    const { server } = await open();
    expect(await firstChunk(raw(server, 'GET /echo/a\\b'))).toContain('{"result":"a\\\\b"}');
    for (const path of ['/echo/a/../b', '/echo/%2E', '/echo/a#b'])
      expect(await firstChunk(raw(server, `GET ${path}`))).toMatch(/^HTTP\/1.1 400 .*use a JSON body/s);
    expect(await firstChunk(raw(server, 'TRACE /ping'))).toMatch(/^HTTP\/1.1 405/);
  });

  test('refuses a body that is too large before it has come, and one that never comes', async () => {
    const { server, redis } = await open({ config: { 'http-max-body-size': '1kb', 'http-timeout': 1 } });
    const late = raw(server, 'POST /set/k', 'content-length: 10');
    const lateReply = firstChunk(late);
    expect(await firstChunk(raw(server, 'POST /set/k', 'content-length: 1025'))).toMatch(/^HTTP\/1.1 413/);
    await expect(redis.set('k', 'x'.repeat(2 ** 22))).rejects.toThrow('max request size exceeded');
    const chunked = request(`${server.http.url}/set/k?_token=${server.http.token}`, { method: 'POST' });
    chunked.write(Buffer.alloc(2 ** 24));
    const [[response]] = await Promise.all([once(chunked, 'response'), once(chunked.end(), 'finish')]);
    expect(response.resume().statusCode).toBe(413);
    expect(await lateReply).toMatch(/^HTTP\/1.1 408/);
    await expect.poll(() => late.destroyed).toBe(true);
    expect(server.engine.call('DBSIZE')).toBe(0);
  });

  test('frees the client of a dropped request, and runs none that was cut short', async () => {
    const { server } = await open();
    const sockets = [raw(server, 'GET /blpop/jobs/0'), raw(server, 'POST /set/k', 'content-length: 10')];
    sockets[1].write('half');
    sockets[0].write(`GET /subscribe/queued?_token=${server.http.token} HTTP/1.1\r\nhost: test\r\n\r\n`);
    await untilInfo(server, 'connected_clients:4\r');
    for (const socket of sockets) socket.destroy();
    await untilInfo(server, 'connected_clients:1\r');
    expect([server.engine.call('RPUSH', 'jobs', 'a'), server.engine.call('KEYS', '*')]).toEqual([
      1,
      ['jobs'],
    ]);
  });

  test('drops a subscriber that does not read', async () => {
    const { server } = await open({ config: { 'client-output-buffer-limit': 'pubsub 1mb 0 0' } });
    const socket = raw(server, 'GET /subscribe/a');
    await untilInfo(server, 'pubsub_clients:1');
    let published = 0;
    const message = 'x'.repeat(2 ** 17);
    for (; server.engine.call('PUBLISH', 'a', message) === 1 && published < 1000; published++)
      await new Promise(setImmediate);
    expect(published).toBeLessThan(1000);
    await once(socket.resume(), 'close');
  });

  test('ends every connection when it closes', async () => {
    const { server, redis } = await open();
    const sockets = [
      raw(server, 'GET /blpop/jobs/0'),
      raw(server, 'GET /subscribe/a'),
      raw(server, 'POST /set/k', 'content-length: 10'),
    ];
    const closed = sockets.map((socket) => new Promise((resolve) => socket.resume().on('close', resolve)));
    await untilInfo(server, 'connected_clients:4\r');
    await server.close();
    await Promise.all(closed);
    await expect(redis.ping()).rejects.toThrow('fetch failed');
  });
});
