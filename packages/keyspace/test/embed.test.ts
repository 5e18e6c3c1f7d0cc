import { createHook } from 'node:async_hooks';
import { getEventListeners } from 'node:events';
import { createEngine, ReplyError } from '@russet/keyspace';
import { describe, expect, onTestFinished, test, vi } from 'vitest';

const START = Date.UTC(2030, 0, 1);
const settle = () => new Promise((resolve) => setImmediate(resolve));

function open(options = {}) {
  const db = createEngine(options);
  onTestFinished(() => db.close());
  db.clock.freeze(START);
  return db;
}

describe('call', () => {
  test('takes strings, numbers, bigints and bytes', () => {
    const db = open();
    const long = 'é🍎'.repeat(3000);
    db.call('RPUSH', 'l', 'naïve 🍎', '', 1.5, -(2n ** 70n), Buffer.from('xbytesx').subarray(1, 6), long);
    expect(db.call('LRANGE', 'l', 0, -1)).toEqual([
      'naïve 🍎',
      '',
      '1.5',
      '-1180591620717411303424',
      'bytes',
      long,
    ]);
  });

  test('keeps binary data whole', () => {
    const db = open();
    const vector = Float32Array.of(1, -2.5, 3);
    db.call('MSET', Uint8Array.of(255, 0), Uint8Array.of(13, 10, 200), 'vector', vector);
    const bytes = db.callBytes('GET', Uint8Array.of(255, 0));
    expect(db.callBytes('GET', 'vector')).toEqual(new Uint8Array(vector.buffer));
    expect(bytes).toEqual(Uint8Array.of(13, 10, 200));
  });

  test('gives integers past 2^53 exactly', () => {
    const db = open();
    expect(db.call('INCRBY', 'n', Number.MAX_SAFE_INTEGER)).toBe(Number.MAX_SAFE_INTEGER);
    expect(db.call('INCRBY', 'n', 2)).toBe(2n ** 53n + 1n);
    expect(db.call('INCRBY', 'least', -(2n ** 63n))).toBe(-(2n ** 63n));
  });

  test('throws error replies, and leaves those of EXEC in place', () => {
    const db = open();
    db.call('SET', 'k', 'v');
    expect(() => db.call('LPOP', 'k')).toThrow(ReplyError);
    expect(() => db.call('LPOP', 'k')).toThrow(expect.objectContaining({ code: 'WRONGTYPE' }));
    for (const command of [['MULTI'], ['INCR', 'k'], ['GET', 'k']]) db.call(...command);
    expect(db.call('EXEC')).toEqual([expect.any(ReplyError), 'v']);
  });

  test('names a bad argument, and changes nothing', () => {
    const db = open();
    expect(() => db.call()).toThrow('needs at least its name');
    expect(() => db.call('SET', 'k', undefined)).toThrow('Argument 2 is undefined');
    expect(() => db.call('SADD', 'k', ['a'])).toThrow('Argument 2 is an array');
    expect(() => db.call('SUBSCRIBE', 'news')).toThrow('use subscribe()');
    expect(db.call('DBSIZE')).toBe(0);
  });

  test('gives objects and numbers after HELLO 3', () => {
    const db = open();
    db.call('HELLO', 3);
    db.call('HSET', 'h', '__proto__', 'x');
    db.call('ZADD', 'z', 1.5, 'a', -Infinity, 'b');
    expect(Object.entries(db.call('HGETALL', 'h'))).toEqual([['__proto__', 'x']]);
    expect(db.call('ZMSCORE', 'z', 'a', 'b', 'c')).toEqual([1.5, -Infinity, null]);
    expect(db.call('INFO', 'keyspace')).toMatch(/^# Keyspace/);
  });

  test('answers a blocking command at once', () => {
    expect(open().call('BLPOP', 'jobs', 0)).toBe(null);
  });

  test('keeps a database and a transaction for each connection', () => {
    const db = open();
    const other = db.connect();
    db.call('WATCH', 'k');
    other.call('SET', 'k', 'theirs');
    other.call('SELECT', 1);
    db.call('MULTI');
    expect(other.call('GET', 'k')).toBe(null);
    expect(db.call('EXEC')).toBe(null);
    expect(db.call('GET', 'k')).toBe('theirs');
  });
});

describe('callAsync', () => {
  test('serves waiters in order, in the selected database', async () => {
    const db = open();
    db.call('SELECT', 2);
    const waiting = [db.callAsync('BLPOP', 'jobs', 0), db.callBytesAsync('BLPOP', 'jobs', 0)];
    db.call('RPUSH', 'jobs', 'a', 'b');
    const [first, second] = await Promise.all(waiting);
    expect(first).toEqual(['jobs', 'a']);
    expect(second[1]).toEqual(Uint8Array.of(98));
    expect(db.call('INFO', 'clients')).toContain('connected_clients:1\r');
  });

  test('rejects on an error, and when the engine closes', async () => {
    const db = open();
    await expect(db.callAsync('BLPOP', 'jobs', 'soon')).rejects.toThrow(ReplyError);
    const waiting = db.callAsync('BLPOP', 'jobs', 0);
    db.close();
    await expect(waiting).rejects.toThrow('closed');
  });

  test('an aborted call takes no element, and one that was served keeps its own', async () => {
    const db = open();
    const [early, late] = [new AbortController(), new AbortController()];
    const aborted = db.callAsync('BLPOP', 'jobs', 0, { signal: early.signal });
    const served = db.callBytesAsync('BLPOP', 'jobs', 0, { signal: late.signal });
    early.abort(new Error('no longer wanted'));
    db.call('RPUSH', 'jobs', 'a', 'b');
    late.abort();
    await expect(aborted).rejects.toThrow('no longer wanted');
    expect((await served)[1]).toEqual(Uint8Array.of(97));
    await expect(db.callAsync('LPOP', 'jobs', { signal: late.signal })).rejects.toBe(late.signal.reason);
    expect(await db.callAsync('LRANGE', 'jobs', 0, -1, { signal: undefined })).toEqual(['b']);
    expect(getEventListeners(early.signal, 'abort')).toEqual([]);
  });

  test('a call that is aborted as a pause ends does not run', async () => {
    const db = open();
    const stop = new AbortController();
    db.call('CLIENT', 'PAUSE', 1000, 'WRITE');
    const held = db.callAsync('SET', 'k', 'v', { signal: stop.signal });
    db.call('CLIENT', 'UNPAUSE');
    stop.abort();
    await expect(held).rejects.toMatchObject({ name: 'AbortError' });
    expect(db.call('GET', 'k')).toBe(null);
  });

  test.for([AbortSignal.abort(), { signal: 1 }, { timeout: 1 }, {}])('refuses %o as its options', (options) =>
    expect(open().callAsync('BLPOP', 'jobs', 0, options)).rejects.toThrow('{ signal }'),
  );

  test('waits out a pause, which the other forms refuse', async () => {
    const db = open();
    db.call('CLIENT', 'PAUSE', 1000);
    expect(() => db.call('SET', 'k', 'lost')).toThrow('paused');
    expect(() => db.subscribe('news', () => {})).toThrow('paused');
    const waiting = db.callAsync('SET', 'k', 'v', 'GET');
    db.clock.advance(1001);
    expect(await waiting).toBe(null);
    expect(db.call('GET', 'k')).toBe('v');
    expect(db.call('PUBLISH', 'news', 'x')).toBe(0);
  });
});

describe('subscribe', () => {
  test('hears channels and patterns until it is ended', async () => {
    const db = open();
    const [text, bytes] = [vi.fn(), vi.fn()];
    const stop = db.subscribe('news.*', text, { pattern: true });
    db.subscribeBytes('news.é', bytes);
    db.call('PUBLISH', 'news.é', 'a');
    db.call('PUBLISH', 'news.b', 'b');
    await settle();
    stop();
    expect(db.call('PUBLISH', 'news.c', 'c')).toBe(0);
    expect(text.mock.calls).toEqual([
      ['a', 'news.é'],
      ['b', 'news.b'],
    ]);
    expect(bytes.mock.calls).toEqual([[Uint8Array.of(97), 'news.é']]);
  });

  test('lets a listener call the engine and end its own subscription', async () => {
    const db = open();
    const stop = db.subscribe('in', (message) => {
      db.call('RPUSH', 'log', message);
      stop();
    });
    db.call('PUBLISH', 'in', 'first');
    db.call('PUBLISH', 'in', 'second');
    await settle();
    expect(db.call('LRANGE', 'log', 0, -1)).toEqual(['first']);
  });

  test('ends with its connection', () => {
    const db = open();
    const other = db.connect();
    other.subscribe('news', () => {});
    other.close();
    expect(() => other.subscribe('news', () => {})).toThrow('closed');
    expect(db.call('PUBLISH', 'news', 'x')).toBe(0);
  });
});

describe('clock', () => {
  test('drives TIME and stream IDs', () => {
    const db = open();
    db.clock.advance(1500);
    expect(db.call('TIME')).toEqual([`${START / 1000 + 1}`, '500000']);
    expect(db.call('EVAL', "return redis.call('TIME')", 0)).toEqual(db.call('TIME'));
    expect(db.call('XADD', 's', '*', 'f', 'v')).toBe(`${START + 1500}-0`);
    db.clock.set(new Date(START));
    expect(db.call('XADD', 's', '*', 'f', 'v')).toBe(`${START + 1500}-1`);
  });

  test('expires keys and fields that nobody reads', async () => {
    const db = open({ config: { 'notify-keyspace-events': 'Ex' } });
    const expired = vi.fn();
    db.subscribe('__keyevent@0__:expired', expired);
    db.call('SET', 'k', 'v', 'EX', 60);
    db.call('HSETEX', 'h', 'EX', 60, 'FIELDS', 1, 'f', 'v');
    db.clock.advance(59_000);
    expect([db.call('TTL', 'k'), db.call('DBSIZE')]).toEqual([1, 2]);
    db.clock.advance(1001);
    expect(db.call('DBSIZE')).toBe(0);
    await settle();
    expect(expired.mock.calls).toEqual([['k', '__keyevent@0__:expired']]);
  });

  test('drives the idle times of keys, clients and pending entries', () => {
    const db = open();
    db.connect().call('SET', 'k', 'v');
    db.call('XGROUP', 'CREATE', 's', 'g', 0, 'MKSTREAM');
    db.call('XADD', 's', '1-1', 'f', 'v');
    db.call('XREADGROUP', 'GROUP', 'g', 'ann', 'STREAMS', 's', '>');
    db.clock.advance(90_000);
    expect(db.call('OBJECT', 'IDLETIME', 'k')).toBe(90);
    expect(db.call('CLIENT', 'LIST')).toContain(' idle=90 ');
    expect(db.call('XPENDING', 's', 'g', '-', '+', 1)).toEqual([['1-1', 'ann', 90_000, 1]]);
  });

  test('times out blocking commands', async () => {
    const db = open();
    const done = vi.fn();
    db.callAsync('BLPOP', 'jobs', 3600).then(done);
    db.clock.advance(3_599_000);
    await settle();
    expect(done).not.toHaveBeenCalled();
    db.clock.advance(1000);
    await settle();
    expect(done).toHaveBeenCalledWith(null);
  });

  test('runs on from where it stood, and refuses what is no time', () => {
    let now = 5000;
    const { clock } = open({ now: () => now });
    now += 70;
    clock.resume();
    now += 30;
    expect(() => clock.advance(Number.NaN)).toThrow(RangeError);
    expect(() => clock.advance('1000')).toThrow(RangeError);
    expect(() => clock.set(new Date('soon'))).toThrow(RangeError);
    expect(clock.now()).toBe(START + 30);
  });

  test('reset undoes moves and a freeze, so that restored keys live again', () => {
    let now = START;
    using db = createEngine({ now: () => now });
    db.call('SET', 'k', 'v', 'EX', 60);
    const seeded = db.snapshot();
    db.clock.advance(61_000);
    db.clock.freeze();
    db.clock.reset();
    db.restore(seeded);
    now += 1000;
    expect([db.clock.isFrozen, db.call('TTL', 'k')]).toEqual([false, 59]);
  });

  test('going back makes no wait longer than it was', async () => {
    const db = open();
    const waiting = db.callAsync('BLPOP', 'jobs', 5);
    db.clock.advance(-86_400_000);
    db.clock.advance(5000);
    db.call('RPUSH', 'jobs', 'late');
    expect(await waiting).toBe(null);
  });

  test("follows a test runner's fake timers", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    using db = createEngine();
    db.call('SET', 'k', 'v', 'EX', 10);
    const waiting = db.callAsync('BLPOP', 'jobs', 5);
    vi.advanceTimersByTime(10_001);
    expect([await waiting, db.call('GET', 'k')]).toEqual([null, null]);
  });
});

test('a seed makes random commands and table order repeatable', () => {
  const members = Array.from({ length: 600 }, (_, i) => `m${i}`);
  const pairs = members.flatMap((member) => [1, member]);
  const draw = (seed) => {
    const db = open({ seed });
    db.call('SADD', 'set', ...members);
    db.call('ZADD', 'zset', ...pairs);
    db.call('HSET', 'hash', ...pairs.toReversed());
    db.call('MSET', ...pairs.toReversed());
    const commands = [
      'SPOP set 9',
      'SRANDMEMBER set -9',
      'SMEMBERS set',
      'ZRANDMEMBER zset 9',
      'HRANDFIELD hash 9',
      'RANDOMKEY',
      'KEYS *',
    ];
    return commands.map((command) => db.call(...command.split(' ')));
  };
  const first = draw(0);
  expect(draw(0)).toEqual(first);
  for (const [i, reply] of draw(1).entries()) expect(reply).not.toEqual(first[i]);
});

describe('snapshots', () => {
  const LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)";

  function filled() {
    const db = open();
    db.call('SET', 'k', 'v', 'EX', 100);
    db.call('FUNCTION', 'LOAD', LIBRARY);
    db.call('RPUSH', 'jobs', 'a');
    db.call('COPY', 'k', 'k', 'DB', 3);
    return db;
  }

  test('restore puts back keys, TTLs and functions, again and again', () => {
    const db = filled();
    const snapshot = db.snapshot();
    for (let round = 0; round < 2; round++) {
      db.call('FLUSHALL');
      db.call('FUNCTION', 'FLUSH');
      db.call('SET', 'extra', 1);
      db.restore(snapshot);
      expect([db.call('EXISTS', 'extra'), db.call('TTL', 'k'), db.call('FCALL', 'one', 0)]).toEqual([
        0, 100, 1,
      ]);
      expect(db.call('INFO', 'keyspace')).toContain('db3:keys=1');
    }
  });

  test('restore serves blocked calls and breaks watches', async () => {
    const db = open();
    const waiting = db.callAsync('BLPOP', 'jobs', 0);
    db.call('WATCH', 'k');
    db.restore(filled().snapshot());
    db.call('MULTI');
    expect([db.call('EXEC'), await waiting]).toEqual([null, ['jobs', 'a']]);
  });

  test('bad bytes change nothing', () => {
    const db = filled();
    const snapshot = db.snapshot();
    db.call('SET', 'k', 'newer');
    expect(() => db.restore(snapshot.subarray(0, -20))).toThrow();
    expect(() => db.restore('dump.rdb')).toThrow('bytes of an RDB file');
    expect(db.call('GET', 'k')).toBe('newer');
  });

  test('an engine can start from one', () => {
    expect(open({ rdb: Buffer.from(filled().snapshot()) }).call('LLEN', 'jobs')).toBe(1);
  });
});

test('settings take strings, numbers and booleans, and a wrong one is named', () => {
  const db = open({ config: { 'set-max-intset-entries': 1, maxmemory: '1mb', rdbcompression: false } });
  expect(db.call('CONFIG', 'GET', 'maxmemory')).toEqual(['maxmemory', '1048576']);
  expect(db.call('CONFIG', 'GET', 'rdbcompression')).toEqual(['rdbcompression', 'no']);
  expect(() => createEngine({ config: { maxmemroy: 1 } })).toThrow("'maxmemroy'");
});

test('engines share no state', () => {
  const [one, other] = [open(), open({ config: { 'slowlog-log-slower-than': 1e9 } })];
  const report = () => [
    ...['DBSIZE', 'CONFIG GET *', 'ACL LIST', 'FUNCTION LIST', 'PUBSUB CHANNELS', 'TIME', 'SLOWLOG LEN'].map(
      (command) => other.call(...command.split(' ')),
    ),
    other.call('SCRIPT', 'EXISTS', 'e0e1f9fabfc9d4800c877a703b823ac0578ff8db'),
    other.call('EVAL', 'return cjson.encode(1/3)', 0),
  ];
  const before = report();
  one.call('CONFIG', 'SET', 'hash-max-listpack-entries', 0, 'slowlog-log-slower-than', 0);
  one.call('HSET', 'h', 'f', 'v');
  one.call('ACL', 'SETUSER', 'ann', 'on');
  one.call('EVAL', 'return 1', 0);
  one.call('EVAL', 'cjson.encode_number_precision(2)', 0);
  one.call('FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('f', function() end)");
  one.subscribe('news', () => {});
  one.clock.advance(1000);
  one.close();
  expect(report()).toEqual(before);
});

test('close leaves no timer, and refuses further use', async () => {
  const timers = new Set();
  const hook = createHook({
    init: (id, type) => type === 'Timeout' && timers.add(id),
    destroy: (id) => timers.delete(id),
  }).enable();
  onTestFinished(() => hook.disable());
  const db = createEngine();
  const snapshot = db.snapshot();
  db.call('SET', 'k', 'v', 'EX', 100);
  const waiting = db.callAsync('BLPOP', 'jobs', 100);
  db.call('CLIENT', 'PAUSE', 100_000, 'WRITE');
  const own = [...timers];
  expect(own).toHaveLength(2);
  db.close();
  db.close();
  await expect(waiting).rejects.toThrow('closed');
  await new Promise(setImmediate);
  await new Promise(setImmediate);
  expect(own.filter((id) => timers.has(id))).toEqual([]);
  expect(() => db.call('PING')).toThrow('closed');
  expect(() => db.restore(snapshot)).toThrow('closed');
});
