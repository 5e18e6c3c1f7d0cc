import { Random } from '@russet/bytes/internals';
import { SlicedSave } from '@russet/keyspace/host';
import { expect, test } from 'vitest';
import { contentsOf } from '../../../rdb/test/contents';
import { saved, start } from './support';

/** So that a few elements make a table, a quicklist, a skiplist or a second node. */
const SMALL_LIMITS = {
  'hash-max-listpack-entries': 2,
  'set-max-intset-entries': 2,
  'set-max-listpack-entries': 2,
  'zset-max-listpack-entries': 2,
  'list-max-listpack-size': 2,
  'stream-node-max-entries': 2,
};

/** A letter and `:` names one of many keys of a type, `#` is a small number and `@` a database. */
const WRITES =
  `SET s: #, SET s: # PX 1#, APPEND s: #, INCR s:, SETRANGE s: # x, SETBIT s: # 1, PFADD p: #, MSET s: # s: #,
  HSET h: # # # #, HPEXPIRE h: 1# FIELDS 1 #, RPUSH l: # # #, SADD m: # # x#, ZADD z: # # # #, XADD x: * f #,
  XGROUP CREATE x: g 0`.split(/,\s+/);
const CHANGES =
  `GETDEL s:, GETEX s: PX 1#, BITOP NOT s: s:, BITFIELD s: INCRBY u8 0 1, PFCOUNT p:, PFMERGE p: p:, HDEL h: #,
  HINCRBY h: # 1, HGETALL h:, HGET h: #, HPERSIST h: FIELDS 1 #, LPOP l:, LMOVE l: l: LEFT RIGHT, LSET l: 0 #,
  LTRIM l: 1 -1, SORT l: STORE l:, SPOP m:, SMOVE m: m: #, SUNIONSTORE m: m: m:, ZPOPMIN z:, ZINCRBY z: 1 #,
  ZUNIONSTORE z: 2 z: z:, ZREMRANGEBYRANK z: 0 1, XTRIM x: MAXLEN 1, XREADGROUP GROUP g c# STREAMS x: >,
  XAUTOCLAIM x: g c# 0 0, XREADGROUP GROUP g c# STREAMS x: 0, DEL ?:, UNLINK ?:, RENAME ?: ?:, COPY ?: ?: DB @ REPLACE,
  MOVE ?: @, PEXPIRE ?: #, PERSIST ?:, TOUCH ?:, SELECT @, SWAPDB @ @`.split(/,\s+/);

function play(call, random, templates, count) {
  const fill = (mark) => {
    if (mark === '?') return 'sphlmzx'[random.below(7)];
    return mark === ':' ? `:${random.below(60)}` : random.below(mark === '@' ? 2 : 9);
  };
  for (let i = 0; i < count; i++) {
    try {
      call(...templates[random.below(templates.length)].replace(/[?:#@]/g, fill).split(' '));
    } catch (error) {
      if (
        !/^(WRONGTYPE|NOGROUP|BUSYGROUP|ERR (no such|value is|hash value|One or more|source and|The XGROUP))/.test(
          error.message,
        )
      )
        throw error;
    }
  }
}

function filled(seed) {
  const engine = start(SMALL_LIMITS, seed);
  const random = new Random(seed);
  for (const db of [1, 0]) {
    engine.call('SELECT', db);
    play(engine.call, random, WRITES, 700);
  }
  return { ...engine, random };
}

/** Saves in the smallest slices, with `meanwhile` between them, and expects the data of the first instant. */
function expectOneInstant(core, meanwhile) {
  const expected = contentsOf(saved(core));
  const chunks = [];
  const save = new SlicedSave(core, (chunk) => chunks.push(chunk));
  let steps = 0;
  do meanwhile(steps++);
  while (!save.step(0));
  expect(steps).toBeGreaterThan(4);
  expect(contentsOf(chunks)).toEqual(expected);
  core.check();
}

const manyKeys = (step) => Array.from({ length: 800 }, (_, i) => `new:${step}:${i}`);

const DISTURBANCES = {
  FLUSHALL: ({ call }, step) => step === 2 && call('FLUSHALL', 'SYNC'),
  SWAPDB: ({ call }) => call('SWAPDB', 0, 1),
  RENAME: ({ call, random }) => play(call, random, ['RENAME ?: ?:'], 100),
  expiry: ({ clock }) => clock.advance(4),
  growth: ({ call }, step) => step < 3 && call('MSET', ...manyKeys(step).flatMap((key) => [key, 1])),
  shrinking: ({ call }, step) => step === 3 && call('DEL', ...call('KEYS', '*').slice(3)),
  compaction: ({ core }) => core.reclaimer.purge(),
  'changed functions': ({ call }) =>
    call('FUNCTION', 'LOAD', 'REPLACE', '#!lua name=l\nredis.register_function("f", function() end)'),
};

test.each(Object.entries(DISTURBANCES))('a save holds one instant under %s', (_, disturb) => {
  const engine = filled(1);
  expectOneInstant(engine.core, (step) => disturb(engine, step));
});

test.each([2, 3])('saves in a row each hold one instant under random commands, seed %i', (seed) => {
  const { core, clock, call, random } = filled(seed);
  for (let round = 0; round < 3; round++) {
    expectOneInstant(core, (step) => {
      play(call, random, [...WRITES, ...WRITES, ...CHANGES], step === 0 ? 600 : 40);
      clock.advance(random.below(3));
    });
  }
});

test('a flush during a save frees what is saved or new at once, and the rest as it is saved', () => {
  const { core, call } = start(SMALL_LIMITS);
  const { reclaimer, context } = core;
  const empty = context.heap.usedBytes;
  const used = () => context.heap.usedBytes - empty;
  const fill = (prefix) => {
    for (let i = 0; i < 1000; i++) {
      call('SET', `${prefix}${i}`, 'x'.repeat(1000), 'EX', 100);
      call('HSETEX', `${prefix}h${i}`, 'EX', 100, 'FIELDS', 3, 'a', 1, 'b', 2, 'c', 3);
    }
  };
  fill('old');
  const whole = used();
  const expected = contentsOf(saved(core));
  const chunks = [];
  const save = new SlicedSave(core, (chunk) => chunks.push(chunk));
  const saveUpTo = (keys) => {
    while (save.savedKeys < keys) save.step(0);
  };
  saveUpTo(1000);
  fill('new');
  expect(reclaimer.bytesHeldForSnapshot).toBe(0);
  call('FLUSHALL', 'SYNC');
  expect(used() / whole).toBeCloseTo(0.5, 1);
  expect(reclaimer.bytesHeldForSnapshot).toBe(used());
  saveUpTo(1800);
  expect(used() / whole).toBeCloseTo(0.1, 1);
  expect(reclaimer.bytesHeldForSnapshot).toBe(used());
  save.step(Infinity);
  reclaimer.purge();
  expect([used(), reclaimer.bytesHeldForSnapshot]).toEqual([0, 0]);
  expect(contentsOf(chunks)).toEqual(expected);
});

test('a cancelled save falls silent, and another can start at once', () => {
  const { core, call, random } = filled(1);
  let isCancelled = false;
  const save = new SlicedSave(core, () => expect(isCancelled).toBe(false));
  save.step(0);
  expect(() => new SlicedSave(core, () => {})).toThrow('already in progress');
  save.cancel();
  isCancelled = true;
  play(call, random, WRITES, 200);
  expect(() => save.step(0)).toThrow('cancelled');
  expectOneInstant(core, () => play(call, random, WRITES, 20));
});

test('a key that the version cannot hold fails the save, not the command that changes it', () => {
  const { core, call } = start({ 'rdb-version': 11 });
  call('HSET', 'h', 'f', 'v');
  call('HEXPIRE', 'h', 100, 'FIELDS', 1, 'f');
  const save = new SlicedSave(core, () => {});
  expect(call('HSET', 'h', 'g', 'v')).toBe(1);
  expect(() => save.step(Infinity)).toThrow(/cannot hold a hash field with a TTL.*key "h"/);
  core.background.tick();
  expect(core.snapshot).toBeUndefined();
  core.check();
});
