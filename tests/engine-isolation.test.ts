import { Random } from '@russet/bytes/internals';
import { Catalog, createEngine, ENGINE_FEATURES } from '@russet/keyspace/host';
import { expect, onTestFinished, test } from 'vitest';
import { CallMaker } from './fuzz/arguments';

const GROUPS = /^(string|bitmap|hyperloglog|hash|list|set|sorted-set|geo|stream|generic)$/;
/** With a deadline on each key, every look-up asks for the time in the middle of its command. */
const REFILL = [
  'mset string0 10 string1 text',
  'hset hash0 a 1 b 2 c x d 4',
  'rpush list0 a b c 1 2 a',
  'sadd set0 1 2 3 a b',
  'pfadd hyperloglog0 a b',
  'zadd sorted-set0 1 a 2 b 2 c 3479099956230698 d',
  'xadd stream0 * a 1',
  'xgroup create stream0 g 0',
  'xreadgroup group g g streams stream0 >',
].flatMap((line) => [line.split(' '), ['expire', /[a-z-]+0/.exec(line)[0], '1000']]);

function start(options) {
  const engine = createEngine({
    seed: 1,
    config: { 'proto-max-bulk-len': '1mb', 'enable-debug-command': 'yes' },
    now: () => 1000,
    ...options,
  });
  onTestFinished(() => engine.close());
  return engine;
}

function outcome(engine, command) {
  try {
    return engine.call(...command);
  } catch (error) {
    return error.message;
  }
}

test('a `now` or `log` callback can call another engine', () => {
  const other = start();
  const db = start({
    now: () => Number(other.call('GET', 'time') ?? 5000),
    log: (_, message) => other.call('RPUSH', 'log', message),
  });
  expect(db.call('SET', 'key', 'value', 'PX', 10)).toBe('OK');
  expect(db.call('EVAL', 'redis.log(redis.LOG_WARNING, "hello") return ARGV[1]', 0, 'kept')).toBe('kept');
  expect([db.call('GET', 'key'), db.call('PEXPIRETIME', 'key')]).toEqual(['value', 5010]);
  expect(other.call('LRANGE', 'log', 0, -1)).toEqual(['hello']);
});

test('a callback that calls its own engine in the middle of a command is refused, and harms nothing', () => {
  const refusals = [];
  const db = start({ log: () => refusals.push(outcome(db, ['SET', 'a', 'b'])) });
  expect(db.call('EVAL', 'redis.log(redis.LOG_WARNING, "x") return ARGV[1]', 0, 'kept')).toBe('kept');
  expect(refusals).toEqual([expect.stringContaining('in the middle of a command')]);
  expect(db.call('DBSIZE')).toBe(0);
});

test('no command is disturbed by the same command running in another engine', () => {
  const catalog = new Catalog(ENGINE_FEATURES);
  const maker = new CallMaker(catalog, new Random(1));
  const calls = Array.from({ length: 20_000 }, () => maker.next()).filter(([name]) =>
    GROUPS.test(catalog.named(name).group),
  );
  const earlier = new Map();
  let intrusion = ['PING'];
  const [quiet, neighbour] = [start(), start()];
  const disturbed = start({
    now() {
      outcome(neighbour, intrusion);
      return 1000;
    },
  });
  for (const [i, call] of calls.entries()) {
    if (i % 20 === 0)
      for (const engine of [quiet, neighbour, disturbed]) for (const line of REFILL) outcome(engine, line);
    intrusion = earlier.get(call[0]) ?? call;
    earlier.set(call[0], call);
    expect(outcome(disturbed, call), call.join(' ')).toEqual(outcome(quiet, call));
  }
  expect(disturbed.call('DEBUG', 'DIGEST')).toBe(quiet.call('DEBUG', 'DIGEST'));
});
