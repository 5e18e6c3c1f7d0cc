import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random, Slice } from '@russet/bytes/internals';
import { SlicedSave } from '@russet/keyspace/host';
import { readRdb, toData } from '@russet/rdb';
import { connect } from '@russet/resp/client';
import { describe, expect, test } from 'vitest';
import { REDIS_SERVER, startRedis } from '../../../../tests/support';
import { saved, start } from './support';

const SMALL_NODES = {
  'hash-max-listpack-entries': 2,
  'set-max-listpack-entries': 2,
  'zset-max-listpack-entries': 2,
  'list-max-listpack-size': 4,
  'list-compress-depth': 1,
  'stream-node-max-entries': 3,
  'stream-idmp-maxsize': 3,
};
const SIZE = 120;
/** Nothing that is given a deadline then has expired for Redis. */
const YEAR_2100 = 4_102_444_800_000;
/** Writes that add long texts would otherwise make a slow test. */
const DISTURBED_STEPS = 400;
const LONG = 'long'.repeat(2500);

/** In a command, `$` is the index of an element, `#` any number up to twice the size, `%` a digit and `~` a long text. */
const TYPES = {
  string: {
    fill: `APPEND k $-${'some-text-that-repeats-'.repeat(8)}$`,
    change: `SETRANGE k 1#% x#, SETRANGE k 1#%% ~, APPEND k #, SETBIT k 1#%% 1, BITFIELD k SET u32 1#%% # INCRBY i5 1#% 1,
      EXPIRE k 1#, PERSIST k`,
    rarely: 'BITOP NOT k k, SET k ~~, SET k ~~ EX 100, PFADD k a',
  },
  hash: {
    fill: 'HSET k f$ $',
    change: 'HSET k f# #, HSET k f# ~, HDEL k f# f# f#, HINCRBY k f# 1, HGET k f#, HSETNX k f# x',
    rarely: 'HEXPIRE k 100 FIELDS 1 f#',
  },
  'hash with deadlines': {
    fill: 'HSETEX k PX 1$ FIELDS 1 f$ $',
    change:
      'HSET k f# #, HPEXPIRE k 1# FIELDS 1 f#, HPERSIST k FIELDS 1 f#, HGETDEL k FIELDS 1 f#, HGET k f#',
    rarely: 'HGETALL k',
  },
  set: {
    fill: 'SADD k m$',
    change: 'SADD k m# m#, SREM k m#, SPOP k, SMOVE k other m#, SISMEMBER k m#',
    rarely: 'SPOP k 2%%, SUNIONSTORE k k other',
  },
  'sorted set': {
    fill: 'ZADD k % m$',
    change:
      'ZADD k % m#, ZINCRBY k 0.0% m#, ZINCRBY k -% m#, ZREM k m#, ZPOPMAX k, ZPOPMIN k, ZREMRANGEBYRANK k 1% 15',
    rarely: 'ZREMRANGEBYSCORE k % %',
  },
  array: {
    fill: 'ARMSET k $ element-element-$ $000 $',
    change: 'ARSET k # # #, ARSET k #000 ~, ARDEL k # #000, ARDELRANGE k 1% 1%, ARINSERT k #, ARSEEK k #',
    rarely: 'ARRING k 1%% #, ARDELRANGE k # #000',
  },
  list: {
    fill: 'RPUSH k element-element-element-$',
    change: `LPUSH k #, RPUSH k # #, LPOP k, RPOP k, LSET k # #, LSET k # ~, LREM k 0 element-element-element-#,
      LINSERT k BEFORE element-element-element-# #, LINSERT k AFTER element-element-element-# ~, LMOVE k k LEFT RIGHT`,
    rarely: 'LTRIM k %% -%%, LTRIM k 0 0',
  },
  stream: {
    fill: 'XADD k $-1 f $',
    change: 'XADD k * f #, XADD k * f ~, XDEL k #-1, XTRIM k MINID %%, XADD k MAXLEN 3%% * g #',
    rarely: 'XTRIM k MAXLEN 0, XSETID k 400-0, XADD k 4%%-1 f #',
  },
  'stream with groups': {
    fill: `XADD k $-1 f $, XGROUP CREATE k g% 0, XREADGROUP GROUP g0 c% STREAMS k >, XREADGROUP GROUP g% c# STREAMS k >,
      XNACK k g0 FAIL IDS 1 #-1`,
    change: `XADD k * f #, XREADGROUP GROUP g% c% COUNT 2 STREAMS k >, XREADGROUP GROUP g% c% COUNT 2 STREAMS k #,
      XACK k g0 #-1 #-1, XACK k g% #-1, XCLAIM k g0 c% 0 #-1, XCLAIM k g% c# 0 #-1 FORCE, XAUTOCLAIM k g% c% 0 # COUNT 2,
      XNACK k g0 FAIL IDS 2 #-1 #-1, XDELEX k DELREF IDS 1 #-1, XGROUP SETID k g% #, XGROUP CREATE k g%% 0,
      XGROUP CREATECONSUMER k g% c#, XGROUP DELCONSUMER k g% c#`,
    rarely: 'XGROUP DESTROY k g%, XGROUP DESTROY k g0, XGROUP DELCONSUMER k g0 c%, XTRIM k MINID %% DELREF',
  },
  'stream with idempotency keys': {
    fill: 'XADD k IDMP p%% i$ * f $',
    change: 'XADD k IDMP p%% i# * f #, XADD k IDMPAUTO q# * f #, XINFO STREAM k',
    rarely: 'XCFGSET k IDMP-MAXSIZE 1%, XCFGSET k IDMP-DURATION 1',
  },
};

const EXPECTED_ERRORS =
  /^(WRONGTYPE|NOGROUP|BUSYGROUP|ERR (no such|index out|hash value|The XGROUP|The ID spec|The last_id|The entries_added))/;

function engineWith(type, seed = 1, size = SIZE, time = undefined) {
  const engine = start(SMALL_NODES, seed);
  if (time !== undefined) engine.clock.freeze(time);
  const random = new Random(seed);
  const run = (template, index = 0) => {
    const marks = {
      $: () => index,
      '#': () => random.below(size * 2),
      '%': () => random.below(10),
      '~': () => LONG,
    };
    try {
      engine.call(...template.replace(/[$#%~]/g, (mark) => marks[mark]()).split(' '));
    } catch (error) {
      if (!EXPECTED_ERRORS.test(error.message)) throw error;
    }
  };
  const [fill, change, rarely] = Object.values(TYPES[type]).map((commands) => commands.split(/,\s+/));
  const pick = (templates) => run(templates[random.below(templates.length)]);
  for (let i = 0; i < size; i++) for (const template of fill) run(template, i);
  return { ...engine, random, change: () => pick(change), changeMuch: () => pick(rarely) };
}

/** Everything in a file, in an order of its own. */
function contentsOf(file) {
  const keys = [];
  for (const record of readRdb(file)) {
    if (record.kind !== 'key') continue;
    const { type, value } = toData(record.value, (bytes) => bytes.latin1());
    const data = type === 'hash' || type === 'set' ? value.sort() : value;
    keys.push([`${record.db} ${record.key.latin1()}`, JSON.stringify([record.expiresAt, data])]);
  }
  return keys.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Saves in tiny slices, expects the data of the first instant, and returns the number of steps. */
function expectOneInstant(core, meanwhile, options = {}) {
  const expected = contentsOf(saved(core, options));
  const chunks = [];
  const save = new SlicedSave(core, (chunk) => chunks.push(chunk), { sliceBytes: 64, ...options });
  let steps = 0;
  for (; !save.step(0); steps++) if (steps < DISTURBED_STEPS) meanwhile(steps, save);
  expect(contentsOf(chunks)).toEqual(expected);
  core.check();
  return steps;
}

function expectNoLeak({ core, call }) {
  call('SET', 'last', 1);
  call('FLUSHALL');
  core.reclaimer.purge();
  expect(core.reclaimer.bytesHeldForSnapshot).toBe(0);
  expect(core.context.heap.usedBytes).toBe(start().core.context.heap.usedBytes);
}

/** What may befall a key that is half saved. */
const FATES = {
  renamed: ({ call }) => [call('RENAME', 'k', 'j'), call('RENAME', 'j', 'k')],
  'moved and flushed': ({ call }) => [
    call('MOVE', 'k', 1),
    call('SELECT', 1),
    call('SET', 'x', 1),
    call('FLUSHDB', 'SYNC'),
    call('SELECT', 0),
  ],
  deleted: ({ call }) => call('DEL', 'k'),
  overwritten: ({ call }) => call('SET', 'k', 'v'),
  expired: ({ call, clock }) => [call('PEXPIRE', 'k', 1), clock.advance(2), call('EXISTS', 'k')],
  evicted: ({ call }) => {
    call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-random', 'maxmemory', 1);
    expect(call('EXISTS', 'k')).toBe(0);
    call('CONFIG', 'SET', 'maxmemory-policy', 'noeviction', 'maxmemory', 0);
  },
  flushed: ({ call }) => call('FLUSHALL', 'SYNC'),
  'copied and dumped': ({ call }) => [call('COPY', 'k', 'j'), call('DUMP', 'k')],
};

describe.each(Object.keys(TYPES))('a %s', (type) => {
  test.each([1, 2, 3])('is saved as of one instant while it changes, seed %i', (seed) => {
    const engine = engineWith(type, seed);
    const { core, clock, random } = engine;
    const disturb = () => {
      if (random.below(seed) === 0) engine.change();
      if (seed > 1 && random.below(150) === 0) engine.changeMuch();
      if (random.below(10) === 0) clock.advance(random.below(seed === 3 ? 3000 : 30));
      if (random.below(40) === 0) core.reclaimer.purge();
    };
    expect(expectOneInstant(core, disturb)).toBeGreaterThan(30);
    expectOneInstant(core, disturb, { sliceBytes: 500 });
    expectNoLeak(engine);
  });

  test.each(Object.entries(FATES))('that is half saved may be %s', (_, fate) => {
    const engine = engineWith(type);
    expectOneInstant(engine.core, (step, save) => {
      if (step !== 10) return;
      expect(save.savedKeys).toBe(0);
      fate(engine);
      for (let i = 0; i < 20; i++) engine.change();
      engine.core.reclaimer.purge();
    });
    expectNoLeak(engine);
  });

  test('is left whole by a cancelled save', () => {
    const engine = engineWith(type);
    const save = new SlicedSave(engine.core, () => {}, { sliceBytes: 64 });
    for (let i = 0; i < 10; i++) [save.step(0), engine.change()];
    save.cancel();
    expectOneInstant(engine.core, engine.change, { sliceBytes: 500 });
    expectNoLeak(engine);
  });

  test('is written a slice at a step, and not by the command that first changes it', () => {
    const { core, change } = engineWith(type, 1, 1000);
    const save = new SlicedSave(core, () => {}, { sliceBytes: 100 });
    const { file } = save.writer;
    const { output } = file;
    const before = output.offset;
    change();
    expect(output.offset).toBe(before);
    let most = 0;
    for (let isDone = false, last = before; !isDone; last = output.offset) {
      isDone = save.step(0);
      most = Math.max(most, output.offset - last);
    }
    expect(most).toBeLessThan(200);
    expect(output.offset).toBeGreaterThan(4000);
  });
});

test.each([9, 11])('version %i is saved in slices too', (version) => {
  for (const type of ['hash', 'list', 'stream']) {
    const { core, change } = engineWith(type);
    expectOneInstant(core, change, { version });
  }
});

test.skipIf(!REDIS_SERVER)('Redis loads values that were saved in slices while they changed', async () => {
  const redis = await startRedis(['--sanitize-dump-payload', 'yes']);
  const client = await connect(redis.url);
  const path = join(redis.dir, 'dump.rdb');
  const reloaded = async (file) => {
    writeFileSync(path, file);
    await client.call('DEBUG', 'RELOAD', 'NOSAVE');
    await client.call('SAVE');
    return contentsOf(readFileSync(path));
  };
  try {
    for (const type of Object.keys(TYPES)) {
      const { core, change } = engineWith(type, 1, SIZE, YEAR_2100);
      const whole = saved(core);
      const chunks = [];
      const save = new SlicedSave(core, (chunk) => chunks.push(chunk), { sliceBytes: 200 });
      do change();
      while (!save.step(0));
      const expected = await reloaded(whole);
      expect(expected).toHaveLength(1);
      expect(await reloaded(Buffer.concat(chunks)), type).toEqual(expected);
    }
  } finally {
    client.close();
    await redis.close();
  }
});

test('a long string may be replaced by one that takes the same block', () => {
  const { core, call } = engineWith('string');
  const replacement = 'x'.repeat(call('STRLEN', 'k'));
  call('SET', 'k', 'y'.repeat(replacement.length));
  expectOneInstant(core, (step) => step === 10 && call('SET', 'k', replacement));
});

test('a table may grow and shrink while it is saved', () => {
  const { core, call } = engineWith('set');
  const members = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
  expectOneInstant(core, (step) => {
    if (step === 5) call('SADD', 'k', ...members('new', 5000));
    if (step === 30) call('SREM', 'k', ...members('new', 5000), ...members('m', 60));
    for (let i = 0; i < 50; i++) call('SISMEMBER', 'k', 'm1');
  });
});

test('keys that change while a value is half saved wait their turn, large ones too', () => {
  const { core, call, change } = engineWith('hash');
  const names = ['a', 'b', 'c'];
  for (const name of names) call('COPY', 'k', name, 'DB', 1);
  call('SELECT', 1);
  for (let i = 0; i < 200; i++) call('SET', `small${i}`, i % 50 === 0 ? LONG : i);
  call('SELECT', 0);
  expectOneInstant(core, (step) => {
    change();
    call('SELECT', 1);
    call('HDEL', names[step % 3], `f${step}`);
    call('APPEND', `small${step}`, 'x');
    call('SELECT', 0);
  });
});

test('a deleted value counts as held until it is saved', () => {
  const { core, call } = engineWith('hash');
  const bytes = core.databases[0].find(Slice.from('k')).object.memoryUsage();
  const save = new SlicedSave(core, () => {}, { sliceBytes: 64 });
  call('DEL', 'k');
  expect(core.reclaimer.bytesHeldForSnapshot).toBe(bytes);
  save.step(Infinity);
  expect(core.reclaimer.bytesHeldForSnapshot).toBe(0);
});

test.each([
  ['compresses', () => 0, (size) => size < 10_000],
  ['does not compress', (random) => random.below(256), (size) => size > 100_000 && size < 100_200],
])('a long string that %s takes the room that it should', (_, byte, isRight) => {
  const { core, call } = start();
  const random = new Random(1);
  call(
    'SET',
    'k',
    Uint8Array.from({ length: 100_000 }, () => byte(random)),
  );
  const chunks = [];
  new SlicedSave(core, (chunk) => chunks.push(chunk)).step(Infinity);
  expect(contentsOf(chunks)).toEqual(contentsOf(saved(core)));
  expect(Buffer.concat(chunks).length).toSatisfy(isRight);
});
