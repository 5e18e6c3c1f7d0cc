import { readFileSync } from 'node:fs';
import { loadRdb } from '@russet/keyspace/host';
import { dump, readRdb } from '@russet/rdb';
import { expect, test } from 'vitest';
import { saved, start } from './rdb/support';

/** Saved by Redis 8.8. */
const FILE = readFileSync(new URL('fixtures/arrays.rdb', import.meta.url));
const LAST = 2n ** 64n - 2n;

const bodiesIn = (file) =>
  Object.fromEntries(
    Array.from(readRdb(file), ({ kind, key, value }) =>
      kind === 'key' ? [`${key}`, value.body.latin1()] : [],
    ),
  );

test("Redis's file loads, has its digests, and is saved as the same bytes", () => {
  const { core, call } = start({ 'enable-debug-command': 'yes' });
  loadRdb(core, FILE);
  core.check();
  expect(call('ARGETRANGE', 'forms', 0, 9)).toEqual([
    ...['', 'word', 'a longer text', '42', '1700000000000', '2305843009213693952', '0.25', '3.0', '0.1'],
    'a'.repeat(40),
  ]);
  expect(call('ARSCAN', 'far', 0, LAST)).toEqual([
    [7, 'near'],
    ['9007199254740993', 'beyond'],
    [`${LAST}`, 'last'],
  ]);
  expect(call('ARLASTITEMS', 'ring', 9)).toEqual(['b', 'c', 'd']);
  expect(call('DEBUG', 'DIGEST-VALUE', 'forms', 'ring')).toEqual([
    'a2652a29b849f7bc8625d02fde63973f14858242',
    '4300f7b1ced2a91e85eee3b957121993f0e5a858',
  ]);
  expect(bodiesIn(saved(core))).toEqual(bodiesIn(FILE));
});

test('work on a vast array follows its elements', () => {
  const { call } = start({ 'enable-debug-command': 'yes' });
  call('ARMSET', 'a', 0, 1, 2n ** 60n, 2, LAST, 3);
  call('ARMSET', 'b', 0, 1, 2n ** 60n + 1n, 2, LAST, 3);
  expect(new Set(call('DEBUG', 'DIGEST-VALUE', 'a', 'b')).size).toBe(2);
  expect(call('AROP', 'a', LAST, 0, 'SUM')).toBe('6');
  expect(call('ARLASTITEMS', 'a', 2n ** 62n)).toEqual([null, null, '3']);
  expect(() => call('ARGETRANGE', 'a', 0, LAST)).toThrow('range exceeds maximum of 1000000 items');
  expect(call('ARRING', 'b', 2n ** 62n, 'x')).toBe(1);
  expect([call('ARDELRANGE', 'a', 0, LAST), call('EXISTS', 'a')]).toEqual([3, 0]);
});

test('no pattern takes exponential time', () => {
  const { call } = start();
  call('ARSET', 'a', 0, `${'a'.repeat(5000)}!`);
  expect(
    call('ARGREP', 'a', '-', '+', 'RE', '^(a+)+$', 'RE', '(a|aa)*b', 'GLOB', `${'*a'.repeat(30)}b`),
  ).toEqual([]);
});

test('MATCH takes linear time, and finds what `includes` does', () => {
  const { call } = start();
  call('ARSET', 'long', 0, 'a'.repeat(2_000_000));
  expect(call('ARGREP', 'long', '-', '+', 'MATCH', `${'a'.repeat(1_000_000)}b`)).toEqual([]);
  const texts = Array.from({ length: 255 }, (_, i) =>
    (i + 1).toString(2).slice(1).replaceAll('0', 'a').replaceAll('1', 'b'),
  );
  call('ARSET', 'k', 0, ...texts);
  for (const sought of texts) {
    const wanted = [...texts.keys()].filter((i) => texts[i].includes(sought));
    expect(call('ARGREP', 'k', '-', '+', 'MATCH', sought)).toEqual(wanted);
    expect(call('ARGREP', 'k', '-', '+', 'MATCH', sought.toUpperCase(), 'NOCASE')).toEqual(wanted);
  }
});

test.for([
  ['no element', '00 00'],
  ['an unknown flag', '01 02 05 00 03 0178'],
  ['an insert past the last index', '01 01 81ffffffffffffffff 00 03 0178'],
  ['an element past the last index', '01 00 81ffffffffffffffff 03 0178'],
  ['indexes out of order', '02 00 05 03 0178 02 03 0179'],
  ['an index twice', '02 00 05 03 0178 05 03 0179'],
  ['an unknown tag', '01 00 00 04 0178'],
  ['a long text tagged as short', '01 00 00 03 087878787878787878'],
  ['a NaN', '01 00 00 02 000000000000f87f'],
  ['a count that nothing backs', '80ffffffff 00 00 03 0178'],
])('a payload with %s is refused', ([, body]) => {
  const { core, call } = start();
  const payload = (hex) => Buffer.from(`1c${hex.replaceAll(' ', '')}0e00${'00'.repeat(8)}`, 'hex');
  expect(call('RESTORE', 'k', 0, payload('01 00 00 03 0178'))).toBe('OK');
  const { usedBytes } = core.context.heap;
  expect(() => call('RESTORE', 'k', 0, payload(body), 'REPLACE')).toThrow('Bad data format');
  expect([call('ARGET', 'k', 0), core.context.heap.usedBytes]).toEqual(['x', usedBytes]);
});

test('an older format refuses an array, and says what it takes', () => {
  const { core, call } = start({ 'rdb-version': 12 });
  call('ARSET', 'k', 0, 'x');
  const refusal = 'RDB version 12 cannot hold an array, which takes version 14';
  expect(() => call('DUMP', 'k')).toThrow(refusal);
  expect(() => saved(core)).toThrow(`${refusal} (key "k")`);
  for (const { kind, value } of readRdb(FILE))
    if (kind === 'key') expect(() => dump(value, { version: 12 })).toThrow(refusal);
});

test('short texts and numbers take eight bytes each', () => {
  const { call } = start();
  for (let i = 0; i < 8192; i++) call('ARINSERT', 'k', i % 2 ? 1_700_000_000_000 + i : 'word');
  expect(call('MEMORY', 'USAGE', 'k') / 8192).toBeCloseTo(8.1, 1);
});
