import { expect, test } from 'vitest';
import { itemsOf, payloadOf } from './items';
import { follow, start } from './support';

const ENCODING_AT = 3;
const POLICY_AT = 7;
const IGNORE_AT = 9;

/** The source of 15 rules, without the items that a version lacks. */
function olderItems(version) {
  const items = itemsOf('ts:source');
  const isTarget = (item) =>
    item?.[0] === 'string' && String.fromCharCode(...item[1]).startsWith('ts:rollup');
  const kept = items.filter((_, i) => !isTarget(items[i - 5]));
  if (version < 8) kept.splice(IGNORE_AT, 2);
  return kept;
}

test.for([7, 8])('version %i is read', (version) => {
  const db = start();
  db.call('RESTORE', 'old', 0, payloadOf(olderItems(version), version));
  db.call('RESTORE', 'new', 0, payloadOf(itemsOf('ts:source')));
  expect(db.run('TS.RANGE old - +')).toHaveLength(33);
  expect(db.run('TS.RANGE old - +')).toEqual(db.run('TS.RANGE new - +'));
});

test('an older version is refused, with what to do', () => {
  const db = start();
  const payload = payloadOf(olderItems(7), 6);
  expect(() => db.call('RESTORE', 'old', 0, payload)).toThrow();
  const file = Buffer.concat([
    Buffer.from('REDIS0011\x07\x01k'),
    payload.subarray(1, -10),
    Buffer.of(255),
    Buffer.alloc(8),
  ]);
  expect(() => db.restore(file)).toThrow('version 6, below 7: load and save it with Redis 8 first');
});

test('a series with no duplicate policy takes that of the primary when it is first written', () => {
  const items = olderItems(7);
  items[POLICY_AT][1] = 0;
  const db = start({ config: { 'ts-duplicate-policy': 'sum' } });
  const follower = follow(db);
  db.call('RESTORE', 't', 0, payloadOf(items, 7));
  expect(db.run('TS.MADD t 6500 1 t 6500 1; TS.GET t')).toEqual([6500, '21.5']);
  expect(follower.digest()).toBe(db.digest());
});

test('a chunk with no room for a sample is refused', () => {
  const db = start();
  const items = itemsOf('ts:empty');
  const plain = (size) => [
    ...items.slice(0, -11).with(ENCODING_AT, ['unsigned', 1]),
    ...[0, 0, size].map((number) => ['unsigned', number]),
    ['string', new Uint8Array(size)],
  ];
  expect(db.call('RESTORE', 't', 0, payloadOf(plain(16)))).toBe('OK');
  expect(() => db.call('RESTORE', 'u', 0, payloadOf(plain(8)))).toThrow('Bad data format');
});

test('rules whose targets are not there go at the first late sample, before any is worked out', () => {
  const db = start();
  db.call('RESTORE', 't', 0, payloadOf(itemsOf('ts:source')));
  expect(db.describe('t').layout.rules).toHaveLength(15);
  db.run('TS.ADD t 6499 1');
  expect(db.describe('t').layout.rules).toEqual([]);
});
