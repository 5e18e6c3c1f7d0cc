import dns from 'node:dns';
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import * as ioredis from 'ioredis';
import { startServer } from 'russet';
import * as dropIn from 'russet/ioredis';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

const { Cluster, Redis, engineOf } = dropIn;

function closing(client) {
  onTestFinished(() => client.disconnect());
  return client;
}

const open = (...args) => closing(new Redis(...args));

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  engineOf().close();
});

test('it has the exports of ioredis, by name and on the class', () => {
  const names = Object.keys(ioredis.default);
  expect(names).toContain('ReplyError');
  for (const name of names) {
    if (name !== 'defaultOptions') expect({ ...dropIn }[name], name).toBe(Redis[name]);
    if (!['default', 'Redis', 'Cluster', 'print'].includes(name))
      expect(Redis[name], name).toBe(ioredis.default[name]);
  }
  expect(dropIn.default).toBe(Redis);
});

test('no form of client connects to its address or looks it up', async () => {
  const accepted = vi.fn((socket) => socket.destroy());
  const listener = net.createServer(accepted).listen(0, '127.0.0.1');
  onTestFinished(() => listener.close());
  await once(listener, 'listening');
  const { port } = listener.address();
  const spies = [
    vi.spyOn(net.Socket.prototype, 'connect'),
    vi.spyOn(tls, 'connect'),
    vi.spyOn(dns, 'lookup'),
  ];
  const Connector = vi.fn();
  const sharing = [
    open(port),
    open(port, '127.0.0.1'),
    open(port, 'LOCALHOST', { lazyConnect: true }),
    open(`localhost:${port}`),
    open(`redis://:secret@localhost:${port}`, { protocol: 2 }),
    open(`rediss://ann:secret@127.0.0.1:${port}/0`),
    open({ port: String(port), tls: {} }),
    open({ port, Connector }),
    closing(open(port).duplicate()),
    closing(Redis.createClient(port)),
    closing(new Cluster([{ host: 'localhost', port }])),
    closing(closing(new Cluster([`redis://localhost:${port}`])).duplicate()),
  ];
  for (const [i, client] of sharing.entries()) {
    expect(await client.incr('count')).toBe(i + 1);
    expect(client).toBeInstanceOf(Redis);
    expect(engineOf(client)).toBe(engineOf(port));
  }
  const sentinels = [{ host: 'localhost', port }];
  for (const options of [{ path: `/russet-${port}.sock` }, { sentinels, name: `${port}` }]) {
    expect([await open(options).incr('count'), await open(options).incr('count')]).toEqual([1, 2]);
    expect(engineOf(options).call('GET', 'count')).toBe('2');
  }
  await expect(sharing[0].replicaof('127.0.0.1', port)).rejects.toThrow('REPLICAOF would connect');
  await expect(sharing[0].slaveof('127.0.0.1', port)).rejects.toThrow('SLAVEOF would connect');
  await expect(sharing[0].migrate('127.0.0.1', port, 'count', 0, 100)).rejects.toThrow(
    'MIGRATE would connect',
  );
  for (const spy of [...spies, Connector, accepted]) expect(spy).not.toHaveBeenCalled();

  // The same watch does see the real one.
  await once(
    closing(new ioredis.Redis(port, 'localhost', { family: 4 })).on('error', () => {}),
    'connect',
  );
  await vi.waitFor(() => expect(accepted).toHaveBeenCalled());
  for (const spy of [spies[0], spies[2]]) expect(spy).toHaveBeenCalled();
});

test('without a mock, the real ioredis still reaches a server', async () => {
  await using server = await startServer();
  await closing(new ioredis.Redis(server.url)).set('k', 'v');
  expect([server.engine.call('GET', 'k'), engineOf(server.url).call('GET', 'k')]).toEqual(['v', null]);
});

test('credentials count once the test sets them up', async () => {
  const refusal = (options) =>
    once(open({ retryStrategy: null, ...options }), 'error').then(([{ message }]) => message);
  engineOf().call('ACL', 'SETUSER', 'ann', 'on', '>right', '~*', '+@all', '-set');
  expect(await refusal({ username: 'ann', password: 'wrong' })).toMatch('WRONGPASS');
  await expect(open({ username: 'ann', password: 'right' }).set('k', 1)).rejects.toThrow('NOPERM');
  engineOf().call('CONFIG', 'SET', 'requirepass', 'right');
  expect(await refusal({})).toMatch('NOAUTH');
  expect(await open({ password: 'right' }).ping()).toBe('PONG');
});

describe.each([2, 3])('under fake timers, in RESP%i', (protocol) => {
  function client(options = {}) {
    if (!vi.isFakeTimers()) vi.useFakeTimers();
    return open({ protocol, ...options });
  }

  test('pipelines, transactions and scripts', async () => {
    const redis = client({ keyPrefix: 'app:', db: 2, enableAutoPipelining: true });
    redis.defineCommand('twice', { numberOfKeys: 1, lua: "return redis.call('GET', KEYS[1]) * 2" });
    expect(await redis.pipeline().set('n', 21).twice('n').exec()).toEqual([
      [null, 'OK'],
      [null, 42],
    ]);
    await redis.watch('n');
    expect(await client({ db: 2 }).incr('app:n')).toBe(22);
    expect(await redis.multi().del('n').exec()).toBe(null);
    await expect(redis.lpush('n', 1)).rejects.toBeInstanceOf(dropIn.ReplyError);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('a long pipeline of large values', async () => {
    const value = Buffer.alloc(100_000, 0xfe);
    const pipeline = client().pipeline().set('k', value);
    for (let i = 0; i < 50; i++) pipeline.getBuffer('k');
    expect((await pipeline.exec()).filter(([, reply]) => value.equals(Buffer.from(reply)))).toHaveLength(50);
  });

  test('messages, MONITOR and keyspace events', async () => {
    const [redis, subscriber] = [client({ notifyKeyspaceEvents: 'Eg' }), client()];
    const heard = [];
    await subscriber.on('pmessage', (_, ...message) => heard.push(message)).psubscribe('*');
    const seen = once(closing(await redis.monitor()), 'monitor');
    await redis.publish('news', 'hello');
    await redis.multi().set('k', 1).del('k').exec();
    expect(heard).toEqual([
      ['news', 'hello'],
      ['__keyevent@0__:del', 'k'],
    ]);
    expect((await seen)[1]).toEqual(['publish', 'news', 'hello']);
  });

  test('blocking commands and TTLs follow either clock', async () => {
    const [redis, waiter] = [client(), client()];
    const popped = waiter.blpop('jobs', 0);
    await redis.rpush('jobs', 'resize');
    expect(await popped).toEqual(['jobs', 'resize']);
    for (const advance of [vi.advanceTimersByTime, (time) => engineOf().clock.advance(time)]) {
      const timedOut = waiter.blpop('jobs', 30);
      await redis.set('k', 'v', 'EX', 30);
      advance(31_000);
      expect([await timedOut, await redis.get('k')]).toEqual([null, null]);
    }
  });

  test("a timer's chain of commands ends within the advance", async () => {
    const redis = client();
    await redis.ping();
    setTimeout(async () => {
      for (let i = 0; i < 20; i++) await redis.incr('n');
    }, 1000);
    await vi.advanceTimersByTimeAsync(1000);
    expect(engineOf().call('GET', 'n')).toBe('20');
  });
});

test('a loop that polls lets timers run', async () => {
  const redis = open();
  await redis.ping();
  setTimeout(() => redis.set('done', 1), 5);
  while ((await redis.get('done')) === null);
  expect(await redis.get('done')).toBe('1');
});

test('a dropped client reconnects and subscribes again, and a closed engine is replaced', async () => {
  const redis = open({ retryStrategy: () => 1, data: { k: 'v' } });
  await redis.subscribe('news');
  engineOf().call('CLIENT', 'KILL', 'TYPE', 'pubsub');
  await once(redis, 'ready');
  expect([await redis.get('k'), engineOf().call('PUBLISH', 'news', 'hello')]).toEqual(['v', 1]);
  engineOf().close();
  await once(redis, 'ready');
  expect(await redis.get('k')).toBe(null);
});

test.each(['quit', 'disconnect'])('%s ends a client at any stage, and it can connect again', async (end) => {
  const redis = open();
  for (let round = 0; round < 2; round++) {
    const written = round === 1 && redis.set('k', 'v');
    await Promise.all([once(redis, 'end'), redis[end](), written]);
    expect(engineOf().call('INFO', 'clients')).toContain('connected_clients:1\r');
    await redis.connect();
  }
  expect(await redis.get('k')).toBe('v');
});

test('disconnecting frees a blocked client', async () => {
  const redis = open();
  await redis.ping();
  const popped = redis.blpop('jobs', 0);
  redis.disconnect();
  await expect(popped).rejects.toThrow('Connection is closed');
  engineOf().call('RPUSH', 'jobs', 'kept');
  expect(engineOf().call('LLEN', 'jobs')).toBe(1);
});

test("a server's commands work, on a disk in memory", async () => {
  const redis = open({ data: { k: 'v' } });
  expect([await redis.save(), await redis.role(), await redis.wait(0, 0)]).toEqual([
    'OK',
    ['master', 0, []],
    0,
  ]);
  expect(await redis.replicaof('NO', 'ONE')).toBe('OK');
  expect(await redis.info('persistence')).toContain('rdb_saves:1');
  await expect(redis.cluster('INFO')).rejects.toThrow('ERR This instance has cluster support disabled');
  await expect(redis.failover()).rejects.toThrow('ERR FAILOVER requires connected replicas.');
});

test('a cluster has one primary, and passes its options on', async () => {
  const cluster = closing(new Cluster([6379], { keyPrefix: 'app:', redisOptions: { data: { a: 1, b: 2 } } }));
  expect(await cluster.mget('a', 'b')).toEqual(['1', '2']);
  await cluster.del('a');
  expect(await closing(cluster.duplicate([], { keyPrefix: '' })).keys('*')).toEqual(['app:b']);
  expect([cluster.nodes('master'), cluster.nodes('slave')]).toEqual([[cluster], []]);
  expect(() => new Cluster([])).toThrow('at least one node');
});

describe('the data option', () => {
  test('takes every shape of value', async () => {
    const redis = open({
      data: {
        text: 'é',
        number: 5,
        bytes: Buffer.of(0, 255),
        list: ['a', 2],
        set: new Set(['a']),
        zset: new Map([
          ['a', { score: 2, value: 'a' }],
          ['b', { score: Number.NEGATIVE_INFINITY, value: 'b' }],
        ]),
        hash: { name: 'ann', age: 7, note: null },
        log: [
          ['10-0', ['event', 'stop']],
          ['9-0', ['event', 'start']],
        ],
        'stream:log:9-0': { polled: false },
        empty: [],
      },
    });
    expect(await redis.mget('text', 'number')).toEqual(['é', '5']);
    expect(await redis.getBuffer('bytes')).toEqual(Buffer.of(0, 255));
    expect(await redis.lrange('list', 0, -1)).toEqual(['a', '2']);
    expect(await redis.smembers('set')).toEqual(['a']);
    expect(await redis.zrange('zset', 0, -1, 'WITHSCORES')).toEqual(['b', '-inf', 'a', '2']);
    expect(await redis.hgetall('hash')).toEqual({ name: 'ann', age: '7', note: '' });
    expect(await redis.xrange('log', '-', '+')).toEqual([
      ['9-0', ['event', 'start']],
      ['10-0', ['event', 'stop']],
    ]);
    expect(await redis.dbsize()).toBe(8);
  });

  test('replaces only its keys, at once, and not again for a duplicate', async () => {
    open({ db: 1, data: { 'app:k': ['old'], other: 1 } });
    const redis = open({ db: 1, keyPrefix: 'app:', lazyConnect: true, data: { k: ['new'] } });
    expect(await open({ db: 1 }).lrange('app:k', 0, -1)).toEqual(['new']);
    await redis.del('k');
    expect(await closing(redis.duplicate()).keys('*')).toEqual(['other']);
  });

  test.each([
    [{ k: new Date(0) }, "Cannot load data['k']: 1970-01-01T00:00:00.000Z is not"],
    [{ k: { nested: {} } }, "Cannot load data['k']: {} is not"],
    [{ k: new Map([['a', 'b']]) }, "Cannot load data['k']: ERR value is not a valid float"],
    [new Map(), 'must be an object'],
  ])('refuses %o', (data, message) => expect(() => new Redis({ data })).toThrow(message));
});
