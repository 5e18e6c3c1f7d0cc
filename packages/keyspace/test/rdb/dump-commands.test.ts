import { FeedTarget } from '@russet/keyspace/host';
import { dump } from '@russet/rdb';
import { expect, test } from 'vitest';
import { FIXTURE_TIME } from '../../../../tests/support/rdb-fixtures';
import { SAMPLES, string } from '../../../rdb/test/samples';
import { start } from './support';

const BAR = dump(string('bar'));

test('a refused or expired RESTORE leaves the heap as it was', () => {
  const { core, call } = start();
  call('SET', 'k', 'old');
  const { usedBytes } = core.context.heap;
  for (const { cell } of SAMPLES) {
    const payload = dump(cell, { checksum: false });
    expect(call('RESTORE', 'other', 1, payload, 'ABSTTL')).toBe('OK');
    expect(() => call('RESTORE', 'k', 0, payload.with(0, 8), 'REPLACE')).toThrow(/^ERR Bad data format$/);
  }
  expect([call('KEYS', '*'), call('GET', 'k'), core.context.heap.usedBytes]).toEqual([
    ['k'],
    'old',
    usedBytes,
  ]);
});

test('a TTL that would overflow is an error, not a key that is lost', () => {
  expect(() => start().call('RESTORE', 'k', 2n ** 63n - 1n, BAR)).toThrow('invalid expire time');
});

test('the feed gets an absolute deadline', () => {
  const { core, call } = start();
  let fed = '';
  core.feed.subscribe(
    FeedTarget.Aof,
    (unit) => (fed += unit.latin1()),
    () => {},
  );
  call('RESTORE', 'k', 5000, BAR, 'REPLACE');
  expect(fed).toMatch(new RegExp(`${FIXTURE_TIME + 5000}.*REPLACE.*ABSTTL`, 's'));
});

test('DUMP follows rdb-version', () => {
  const { call } = start({ 'rdb-version': 9 });
  call('HSET', 'h', 'f', 'v');
  expect(
    [...Buffer.from(call('DUMP', 'h'), 'latin1')].filter((_, i, { length }) => i === 0 || i === length - 10),
  ).toEqual([13, 9]);
  call('HEXPIRE', 'h', 100, 'FIELDS', 1, 'f');
  expect(() => call('DUMP', 'h')).toThrow('ERR RDB version 9 cannot hold a hash field with a TTL');
});
