// What must hold in every test runner. Each file beside this one supplies its runner's fake timers.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const { mkdtempSync, rmSync } = require('node:fs');
const { connect } = require('node:net');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const useNewerTypes = require('./newer-types.cjs');

const DAY = 86_400_000;

// A sandbox has arrays of its own, which strict equality tells from Node's.
const same = (actual, expected) => assert.equal(JSON.stringify(actual), JSON.stringify(expected));

/**
 * `timers` has fake, real, advance, advanceAsync, setTime and runAll. `fake` takes the runner's defaults; `forIoredis` and
 * `forNodeRedis` are what the guide says that those clients need.
 */
module.exports = ({ test: runnerTest, timers, russet, Redis, createClient }) => {
  const { createEngine, startServer } = russet;
  let cleanUps;
  const closing = (resource, close = () => resource.close()) => {
    cleanUps.unshift(close);
    return resource;
  };
  const engine = (options) => closing(createEngine(options));
  const serve = async (options) => closing(await startServer(options));
  const ioredis = (server) => {
    const client = new Redis(server.url);
    return closing(client, () => client.disconnect());
  };
  /** A client that needs no timer. It gives each reply as it came, and takes one command at a time. */
  const plainClient = (server) => {
    const socket = connect(server.port, '127.0.0.1').setEncoding('utf8');
    closing(socket, () => socket.destroy());
    return async (command) => {
      socket.write(`${command}\r\n`);
      return (await once(socket, 'data'))[0].trim();
    };
  };
  const until = async (isDone) => {
    while (!(await isDone()));
  };
  const test = (name, body, fake = timers.fake) =>
    runnerTest(name, async () => {
      cleanUps = [];
      fake();
      try {
        await body();
      } finally {
        for (const cleanUp of cleanUps) await cleanUp();
        timers.real();
      }
    });

  test("text, bytes, Lua, passwords, snapshots and Redis 8's types work", () => {
    useNewerTypes(createEngine);
    const db = engine();
    const long = 'é🍎'.repeat(2000);
    db.call('MSET', 'short', 'é', 'long', long, 'bytes', Buffer.from([0, 255]));
    same(db.call('EVAL', "return redis.call('MGET', 'short', 'long')", 0), ['é', long]);
    assert.ok(db.callBytes('GET', 'bytes') instanceof Uint8Array);
    assert.throws(() => db.call('EVAL', 'local function f() return 1 + f() end f()', 0), russet.ReplyError);
    assert.equal(db.call('ACL', 'SETUSER', 'ann', `>${db.call('ACL', 'GENPASS')}`), 'OK');
    same([...engine({ rdb: Buffer.from(db.snapshot()) }).callBytes('GET', 'bytes')], [0, 255]);
  });

  test('a TTL leaves the runner nothing to run, and a day passes in one step', () => {
    const db = engine();
    const start = Date.now();
    db.call('SET', 'k', 'v', 'EX', 60);
    timers.runAll();
    assert.equal(Date.now(), start);
    timers.advance(45_000);
    assert.equal(db.call('TTL', 'k'), 15);
    timers.advance(DAY);
    assert.equal(db.call('DBSIZE'), 0);
  });

  for (const [name, move] of Object.entries({
    advance: timers.advance,
    advanceAsync: timers.advanceAsync,
    setTime: (milliseconds) => timers.setTime(Date.now() + milliseconds),
  })) {
    test(`${name} ends a blocking timeout and tells of an expiry`, async () => {
      const db = engine({ config: { 'notify-keyspace-events': 'Ex' } });
      const expired = new Promise((resolve) => db.subscribe('__keyevent@0__:expired', resolve));
      db.call('SET', 'k', 'v', 'EX', 600);
      const waiting = db.callAsync('BLPOP', 'jobs', 600);
      await move(600_001);
      same([await waiting, await expired], [null, 'k']);
    });
  }

  test('a wait can be aborted', async () => {
    const stop = new AbortController();
    const waiting = engine().callAsync('BLPOP', 'jobs', 0, { signal: stop.signal });
    stop.abort();
    await assert.rejects(waiting, { name: 'AbortError' });
  });

  test('a client gets replies under fake timers, and after time has jumped back', async () => {
    const server = await serve();
    const [send, blocked] = [plainClient(server), plainClient(server)];
    const isBlocked = async () => (await send('INFO clients')).includes('blocked_clients:1');
    await send('SET k v EX 60');
    const long = blocked('BLPOP jobs 600');
    await until(isBlocked);
    timers.advance(DAY);
    await send('RPUSH jobs late');
    same([await long, await send('DBSIZE'), await send('GET k')], ['*-1', ':1', '$-1']);
    const brief = blocked('BLPOP none 0.2');
    await until(isBlocked);
    timers.real();
    same([await brief, await send('PING')], ['*-1', '+PONG']);
  });

  test('a slow script, a delay and a restart go by real time', async () => {
    const server = await serve({ config: { 'busy-reply-threshold': 5 } });
    await server.faults.restart({ downtime: 5 });
    const [send, other] = [plainClient(server), plainClient(server)];
    server.faults.delay('PING', 5);
    assert.equal(await send('PING'), '+PONG');
    const endless = send('EVAL "while true do end" 0');
    await until(async () => (await other('SCRIPT KILL')) === '+OK');
    assert.match(await endless, /killed/);
  });

  test('a server saves, replicates and migrates', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'russet-runner-'));
    closing(dir, () => rmSync(dir, { recursive: true }));
    const [primary, replica, target] = [await serve({ dir }), await serve(), await serve()];
    const send = plainClient(primary);
    const write = async (command) => same([await send(command), await send('WAIT 1 0')], ['+OK', ':1']);
    replica.engine.call('REPLICAOF', '127.0.0.1', primary.port);
    await write('MSET a 1 moved 2');
    timers.advance(DAY);
    await send('BGREWRITEAOF');
    await until(async () =>
      /aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/.test(await send('INFO persistence')),
    );
    await write(`MIGRATE 127.0.0.1 ${target.port} moved 0 5000`);
    timers.real();
    await write('SET b 2');
    await primary.close();
    for (const server of [replica, await serve({ dir })])
      same(server.engine.call('MGET', 'a', 'b', 'moved'), ['1', '2', null]);
  });

  const expires = async (redis) => {
    await (redis.setex ?? redis.setEx).call(redis, 'k', 60, 'é');
    assert.equal(await redis.get('k'), 'é');
    timers.advance(61_000);
    assert.equal(await redis.get('k'), null);
  };

  test('ioredis connects', async () => expires(ioredis(await serve())), timers.forIoredis);

  test(
    'ioredis needs nothing once it has connected',
    async () => {
      const redis = ioredis(await serve());
      await redis.ping();
      timers.fake();
      await expires(redis);
    },
    timers.real,
  );

  if (createClient !== undefined)
    test(
      'node-redis connects',
      async () => {
        const redis = await createClient({ url: (await serve()).url }).connect();
        await expires(closing(redis, () => redis.destroy()));
      },
      timers.forNodeRedis,
    );
};
