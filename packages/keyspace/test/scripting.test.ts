import { Slice } from '@russet/bytes';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ScriptCache } from '../src/features/scripting/script-cache';
import { Client, createEngine, dispatch, FeedTarget } from '../src/host';

function start(config = {}) {
  const engine = createEngine({ config, seed: 1 });
  onTestFinished(() => engine.close());
  return engine.core;
}

const text = (bytes) => new Slice(bytes).latin1().replaceAll('\r\n', ' ').trim();

/** `send` gives the reply so far, and `reply` waits for that of a script that has paused. */
function connect(core) {
  const client = new Client(core);
  return {
    client,
    send(...args) {
      dispatch(client, args.map(String).map(Slice.fromLatin1));
      return text(client.reply.take());
    },
    async reply() {
      await vi.waitUntil(() => !client.isSuspended, { timeout: 60_000, interval: 1 });
      return text(client.reply.take());
    },
  };
}

/** The names and keys of the commands that reach the feed. */
function watchFeed(core, target = FeedTarget.Aof) {
  const units = [];
  const record = (unit) => units.push(text(unit.view()).replace(/[*$]\d+ /g, ''));
  core.feed.subscribe(target, record, () => {});
  return units;
}

const library = (name, body) => `#!lua name=${name}\n${body}`;
const COUNTER = library(
  'counter',
  'local n = 0 redis.register_function("count", function() n = n + 1 return n end)',
);
const SPIN = 'while true do pcall(function() while true do end end) end';
const work = (ms) => `local start = os.clock() while os.clock() - start < ${ms / 1000} do end`;
const CATASTROPHIC = 'string.find(("a"):rep(1e4), ("a*"):rep(30) .. "b")';

describe('the feed', () => {
  test('gets the effects of a script as one transaction, even if it then fails', () => {
    const core = start();
    const units = watchFeed(core);
    connect(core).send(
      'EVAL',
      'redis.call("set", "a", 1) redis.call("select", 2) redis.call("set", "b", 2) error()',
      0,
    );
    expect(units).toEqual(['MULTI SELECT 0 set a 1 SELECT 2 set b 2 EXEC']);
  });

  test('is narrowed by set_repl until the script ends', () => {
    const core = start();
    const [aof, replicas] = [watchFeed(core), watchFeed(core, FeedTarget.Replicas)];
    const { send } = connect(core);
    send('EVAL', 'redis.set_repl(redis.REPL_AOF) redis.call("set", "a", 1)', 0);
    send('SET', 'b', 2);
    expect(aof).toEqual(['SELECT 0 set a 1', 'SET b 2']);
    expect(replicas).toEqual(['SELECT 0 SET b 2']);
  });
});

describe('a busy script', () => {
  const config = { 'busy-reply-threshold': 1 };

  test.each([
    ['SCRIPT', 'FUNCTION', ['EVAL', SPIN, 0]],
    ['FUNCTION', 'SCRIPT', ['FCALL', 'spin', 0]],
  ])('is ended by %s KILL', async (kind, otherKind, command) => {
    const core = start(config);
    const [runner, other] = [connect(core), connect(core)];
    runner.send('FUNCTION', 'LOAD', library('a', `redis.register_function("spin", function() ${SPIN} end)`));
    expect(runner.send(...command)).toBe('');
    expect(other.send('GET', 'a')).toMatch(
      `-BUSY Redis is busy running a script. You can only call ${kind} KILL`,
    );
    expect(other.send(otherKind, 'KILL')).toMatch(/^-BUSY/);
    expect(other.send(kind, 'KILL')).toBe('+OK');
    expect(await runner.reply()).toMatch(/^-ERR Script killed by user with SCRIPT KILL\.\.\. script: /);
    expect(other.send(kind, 'KILL')).toMatch(/^-NOTBUSY/);
    expect(other.send('EVAL', 'return 1', 0)).toBe(':1');
  });

  test('that has written runs to its end, as one transaction at one time', async () => {
    const core = start(config);
    const units = watchFeed(core);
    const [runner, other] = [connect(core), connect(core)];
    const source = `local before = redis.call('time') redis.call('set', KEYS[1], 1)
      ${work(50)}
      redis.call('set', KEYS[1], ARGV[1]) return redis.call('time')[2] == before[2]`;
    expect(runner.send('EVAL', source, 1, 'a', 'last')).toBe('');
    expect(other.send('SCRIPT', 'KILL')).toMatch(/^-UNKILLABLE/);
    expect(units).toEqual([]);
    expect(await runner.reply()).toBe(':1');
    expect(units).toEqual(['MULTI SELECT 0 set a 1 set a last EXEC']);
  });

  test('is timed and counted once, to its end', async () => {
    const { send, reply } = connect(start(config));
    expect(send('EVAL', work(60), 0)).toBe('');
    await reply();
    const [, calls, total] = /cmdstat_eval:calls=(\d+),usec=(\d+)/.exec(send('INFO', 'commandstats'));
    const entries = [...send('SLOWLOG', 'GET').matchAll(/:(\d+) \*3 \$4 EVAL \$\d+ local start/g)];
    expect([calls, entries.length]).toEqual(['1', 1]);
    expect(Math.min(total, entries[0][1])).toBeGreaterThanOrEqual(60_000);
  });

  test('leaves no timer when the engine closes', () => {
    const timers = () => process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length;
    const core = start(config);
    const before = timers();
    connect(core).send('EVAL', SPIN, 0);
    expect(timers()).toBe(before + 1);
    core.close();
    expect(timers()).toBe(before);
  });
});

describe('the hard limit', () => {
  const config = { 'busy-reply-threshold': 1, 'lua-hard-time-limit': 50 };
  const ENDED = 'ERR Script ran past lua-hard-time-limit';

  test('ends a script in a transaction, and the transaction goes on', () => {
    const { send } = connect(start(config));
    send('MULTI');
    send('EVAL', SPIN, 0);
    send('PING');
    expect(send('EXEC')).toMatch(new RegExp(`^\\*2 -${ENDED}.* \\+PONG$`));
  });

  test('ends a pattern, after which scripts and libraries are still there', async () => {
    const { send, reply } = connect(start(config));
    const name = send('SCRIPT', 'LOAD', 'return 7').slice(-40);
    send('FUNCTION', 'LOAD', COUNTER);
    send(
      'FUNCTION',
      'LOAD',
      library('a', `redis.register_function("match", function() ${CATASTROPHIC} end)`),
    );
    expect(send('EVAL', CATASTROPHIC, 0) + (await reply())).toMatch(ENDED);
    expect(send('FCALL', 'match', 0) + (await reply())).toMatch(ENDED);
    expect(send('EVALSHA', name, 0) + (await reply())).toBe(':7');
    expect(send('FCALL', 'count', 0) + (await reply())).toBe(':1');
  });

  test('ends a reply that has no end', () => {
    const { send } = connect(start({ 'lua-hard-time-limit': 50 }));
    expect(send('EVAL', 'local t = {} t[1] = t t[2] = t return t', 0)).toMatch(
      /^-ERR Writing the script's reply/,
    );
    expect(send('EVAL', 'return 1', 0)).toBe(':1');
  });
});

describe('a script that has written runs to its end', () => {
  const config = { 'busy-reply-threshold': 1, 'lua-hard-time-limit': 5, 'lua-memory-limit': '16mb' };
  const transfer = (between, result = 1) =>
    `redis.call('decr', 'from') ${between} redis.call('incr', 'to') return ${result}`;
  const balances = ({ send }) => send('MGET', 'from', 'to');
  const MOVED = '*2 $2 -1 $1 1';

  test.each([
    ['a metamethod', `local _ = setmetatable({}, {__index = function() ${work(150)} end}).x`],
    ['a comparator', `table.sort({1, 2}, function() ${work(150)} end)`],
    ['a coroutine', `coroutine.wrap(function() ${work(150)} end)()`],
    ['a pattern', 'string.find(("a"):rep(150), "a*a*a*b")'],
    ["the reading of a command's reply", "redis.call('srandmember', 'set', -1e6)"],
    ['more than lua-memory-limit', 'local large = ("x"):rep(2e7)'],
  ])('through %s', async (_, between) => {
    const caller = connect(start(config));
    const { send, reply } = caller;
    send('SADD', 'set', 'a');
    const body = `redis.register_function('move', function() ${transfer(between)} end)`;
    send('CONFIG', 'SET', 'lua-hard-time-limit', 5000);
    send('FUNCTION', 'LOAD', library('a', body));
    const name = send('SCRIPT', 'LOAD', transfer(between)).slice(-40);
    send('CONFIG', 'SET', 'lua-hard-time-limit', 5);
    expect(send('EVALSHA', name, 0) + (await reply())).toBe(':1');
    expect(send('FCALL', 'move', 0) + (await reply())).toBe(':1');
    expect(balances(caller)).toBe('*2 $2 -2 $1 2');
  });

  test('in a transaction', () => {
    const caller = connect(start(config));
    caller.send('MULTI');
    caller.send('EVAL', transfer(work(30)), 0);
    expect([caller.send('EXEC'), balances(caller)]).toEqual(['*1 :1', MOVED]);
  });

  test('under call(), with a reply that is slow and large', () => {
    const engine = createEngine({ config });
    onTestFinished(() => engine.close());
    const fill = 'local s, t = ("x"):rep(100), {} for i = 1, 2e5 do t[i] = s end';
    expect(engine.call('EVAL', transfer(`${work(30)} ${fill}`, 't'), 0)).toHaveLength(2e5);
    expect(engine.call('MGET', 'from', 'to')).toEqual(['-1', '1']);
  });

  test('when its caller has gone', async () => {
    const core = start(config);
    const [caller, other] = [connect(core), connect(core)];
    caller.send('EVAL', transfer(work(30)), 0);
    caller.client.close();
    await vi.waitUntil(() => core.depth === 0);
    expect(balances(other)).toBe(MOVED);
  });

  test('and the next script has its limits again', () => {
    const { send } = connect(start({ 'lua-memory-limit': '16mb' }));
    expect(send('EVAL', transfer('local large = ("x"):rep(4e7)'), 0)).toBe(':1');
    expect(send('EVAL', 'return #("x"):rep(2e7)', 0)).toMatch(/^-ERR not enough memory/);
  });
});

test('a callback may run scripts on a second engine in the middle of a script', () => {
  const source = `local n = tonumber(ARGV[1])
    redis.call('set', KEYS[1], n, 'px', 1e6) redis.log(redis.LOG_WARNING, n)
    local packed = cmsgpack.pack({n + 0.1, n * 1e10})
    return {redis.call('get', KEYS[1]), redis.call('pttl', KEYS[1]), bit.bxor(n, 1),
      cjson.encode(cmsgpack.unpack(packed)), struct.unpack('>d', struct.pack('>d', n))}`;
  const resultFor = (n) => [`${n}`, 1e6, n ^ 1, `[${n}.1,${n * 1e10}]`, n, 9];
  const inner = createEngine({ now: () => 1000 });
  const results = [];
  const callInner = () => {
    results.push(inner.call('EVAL', source, 1, 'inner', 4));
    return 1000;
  };
  const outer = createEngine({ now: callInner, log: callInner });
  onTestFinished(() => [outer, inner].forEach((engine) => void engine.close()));
  results.length = 0;
  expect(outer.call('EVAL', source, 1, 'outer', 7)).toEqual(resultFor(7));
  expect(results.length).toBeGreaterThanOrEqual(2);
  expect(results).toEqual(results.map(() => resultFor(4)));
});

describe('the memory limit', () => {
  test.each([
    ['return ("x"):rep(2^31)', '-ERR not enough memory'],
    ['local t while true do t = {t} end', '-ERR not enough memory'],
    [
      'local s = ("x"):rep(3e6) redis.call("rpush", "a", s, s, s, s, s, s)',
      "-ERR The command's arguments exceed",
    ],
    ['return redis.call("get", "large")', '-ERR not enough memory'],
    [
      'local s, t = ("x"):rep(1e6), {} for i = 1, 1e5 do t[i] = s end return t',
      "-ERR The script's reply exceeds",
    ],
  ])('stops %s', (source, error) => {
    const { send } = connect(start({ 'lua-memory-limit': '16mb' }));
    if (source.includes('large')) send('SET', 'large', 'x'.repeat(13e6));
    expect(send('EVAL', source, 0).slice(0, error.length)).toBe(error);
    expect(send('EVAL', 'return 1', 0)).toBe(':1');
  });

  test('covers arguments', () => {
    const { send } = connect(start({ 'lua-memory-limit': '16mb' }));
    expect(send('EVAL', 'return 1', 0, 'x'.repeat(13e6))).toBe('-ERR not enough memory');
    expect(send('EVAL', 'return 1', 0)).toBe(':1');
  });
});

describe('libraries', () => {
  test('keep their state when another fails to load', () => {
    const { send } = connect(start());
    send('FUNCTION', 'LOAD', COUNTER);
    expect(send('FCALL', 'count', 0)).toBe(':1');
    expect(send('FUNCTION', 'LOAD', 'REPLACE', library('counter', 'while true do end'))).toMatch(
      'FUNCTION LOAD timeout',
    );
    expect(send('FUNCTION', 'LOAD', COUNTER.replace('counter', 'other'))).toBe(
      '-ERR Function count already exists',
    );
    expect(send('FCALL', 'COUNT', 0)).toBe(':2');
  });

  test('load from a snapshot, however long they take to compile', () => {
    const [saved, hasty] = [createEngine(), createEngine({ config: { 'lua-hard-time-limit': 1 } })];
    onTestFinished(() => [saved, hasty].forEach((engine) => void engine.close()));
    const source = `${COUNTER} ${'n = n * 1 '.repeat(1e6)}`;
    expect(() => hasty.call('FUNCTION', 'LOAD', source)).toThrow('lua-hard-time-limit');
    saved.call('FUNCTION', 'LOAD', source);
    hasty.restore(saved.snapshot());
    expect(hasty.call('FCALL', 'count', 0)).toBe(1);
  });

  test('cannot reach commands while they load', () => {
    const { send } = connect(start());
    const source = library('a', '("").rep(redis.call("set", "a", 1))');
    expect(send('FUNCTION', 'LOAD', source)).toMatch("nonexistent global variable 'call'");
  });
});

test('redis.call finds a command by the same string again', () => {
  const core = start();
  const names = core.catalog.commands.map(({ name }) => name);
  // With too few arguments nothing runs, and the statistics say which command was found.
  const calls = 'for round = 1, 2 do for _, name in ipairs(ARGV) do redis.pcall(name) end end';
  const refusing = names.filter((name) => !core.catalog.named(name).acceptsCount(1));
  const { send } = connect(core);
  send('EVAL', calls, 0, ...refusing);
  expect(refusing.length).toBeGreaterThan(200);
  for (const name of refusing) expect(core.stats.of(core.catalog.named(name)).rejected, name).toBe(2);
  const container = 'return {redis.call("object", "encoding", "k"), redis.call("object", "refcount", "k")}';
  send('SET', 'k', 'v');
  expect(send('EVAL', container, 0)).toBe('*2 $6 embstr :1');
});

test('FCALL forgets a function that is replaced or deleted', () => {
  const { send } = connect(start());
  const returning = (value) => library('one', `redis.register_function("f", function() return ${value} end)`);
  send('FUNCTION', 'LOAD', returning(1));
  expect([send('FCALL', 'f', 0), send('FCALL', 'f', 0), send('FCALL', 'F', 0)]).toEqual([':1', ':1', ':1']);
  send('FUNCTION', 'LOAD', 'REPLACE', returning(2));
  expect(send('FCALL', 'f', 0)).toBe(':2');
  send('FUNCTION', 'DELETE', 'one');
  expect(send('FCALL', 'f', 0)).toBe('-ERR Function not found');
});

test('an error cannot add a line to the reply', () => {
  const { client } = connect(start());
  dispatch(client, ['EVAL', 'error({err = "A\\r\\n+OK"})', '0'].map(Slice.fromLatin1));
  expect(new Slice(client.reply.view()).latin1()).toMatch(/^-A {2}\+OK [^\r\n]*\r\n$/);
});

test('no VM starts until there is Lua to compile', () => {
  const core = start();
  const { send } = connect(core);
  for (const command of ['SCRIPT FLUSH', 'FUNCTION FLUSH', 'FUNCTION LIST', `EVALSHA ${'0'.repeat(40)} 0`]) {
    send(...command.split(' '));
  }
  expect(send('INFO', 'memory')).toMatch('used_memory_vm_total:0 ');
  send('SCRIPT', 'LOAD', 'return 1');
  expect(core.use(ScriptCache).machine.usedMemory).toBeGreaterThan(0);
});
