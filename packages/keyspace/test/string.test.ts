// What the differential test cannot see: events, the write feed, memory and key flags.

import { Slice } from '@russet/bytes';
import { expect, test } from 'vitest';
import { setUp } from './recording-engine';

const MEGABYTE = 1024 * 1024;

const sizeOf = (core, key) => core.databases[0].find(Slice.from(key)).memoryUsage();

// Each runs at time 1000, where `n` holds 5 and expires at 9000.
test.each([
  ['SET n 1 EX 2', 'SET n 1 PXAT 3000', 'overwritten n, set n, expire n'],
  ['SET n 1 GET KEEPTTL', 'SET n 1 KEEPTTL', 'overwritten n, set n'],
  ['SET n 1 PXAT 1000', 'DEL n', 'del n'],
  ['SET k 1 EXAT 1', '', ''],
  ['SET n 1 IFEQ 4', '', ''],
  ['PSETEX k 7 v', 'SET k v PXAT 1007', 'new k, set k, expire k'],
  ['GETSET n 1', 'SET n 1', 'overwritten n, set n'],
  ['GETDEL n', 'DEL n', 'del n'],
  ['DELEX n IFNE 4', 'DEL n', 'del n'],
  ['GETEX n', '', ''],
  ['GETEX n PX 5', 'PEXPIREAT n 1005', 'expire n'],
  ['GETEX n PERSIST', 'PERSIST n', 'persist n'],
  ['MSETEX 1 k v NX EX 1', 'MSETEX 1 k v PXAT 2000', 'new k, expire k, set k'],
  ['MSETNX k 1 n 1', '', ''],
  ['DECR n', 'DECR n', 'incrby n'],
  ['INCRBYFLOAT n 0.1', 'SET n 5.1 KEEPTTL', 'incrbyfloat n'],
  ['INCREX n EX 1', 'SET n 6 PXAT 2000', 'incrby n, expire n'],
  ['INCREX n EX 1 ENX', 'SET n 6 KEEPTTL', 'incrby n'],
  ['INCREX n BYFLOAT 0.5 PERSIST', 'SET n 5.5', 'incrbyfloat n, persist n'],
  ['INCREX n UBOUND 5 EX 1', '', ''],
  ['INCREX n PXAT 1', 'DEL n', 'del n'],
  ['APPEND n 0', 'APPEND n 0', 'append n'],
  ['SETRANGE n 3 x', 'SETRANGE n 3 x', 'setrange n'],
  ['SETBIT n 0 0', '', ''],
  ['SETBIT n 8 0', 'SETBIT n 8 0', 'setbit n'],
  ['BITFIELD n SET u8 0 53', '', ''],
  ['BITFIELD n OVERFLOW FAIL SET u1 8 2', 'BITFIELD n OVERFLOW FAIL SET u1 8 2', 'setbit n'],
  ['BITOP OR n none', 'BITOP OR n none', 'keymiss none, del n'],
  ['PFADD k', 'PFADD k', 'new k, pfadd k'],
])('%s feeds "%s"', (command, fed, expectedEvents) => {
  const { core, call, feed, events } = setUp('SET n 5 PXAT 9000');
  call(command);
  expect([feed.join(), events.join(', ')]).toEqual([fed, expectedEvents]);
  core.check();
});

test('PFCOUNT reaches the feed only when it caches a new estimate', () => {
  const { call, feed } = setUp('PFADD h a b');
  expect([call('PFCOUNT h'), call('PFCOUNT h'), call('PFADD h a')]).toEqual(['2', '2', '0']);
  expect(feed).toEqual(['PFCOUNT h']);
});

test('PFADD adds nothing to a damaged sketch', () => {
  const { call } = setUp('PFADD h a', 'APPEND h x');
  const before = call('DIGEST h');
  expect(call('PFADD h b c')).toBe('-INVALIDOBJ Corrupted HLL object detected');
  expect(call('DIGEST h')).toBe(before);
});

test('a dense sketch keeps no room to grow', () => {
  const { core } = setUp('CONFIG SET hll-sparse-max-bytes 0', 'PFADD a x', 'PFMERGE b a');
  expect(Math.max(sizeOf(core, 'a'), sizeOf(core, 'b'))).toBeLessThan(13_200);
});

test('PFSELFTEST passes', () => {
  expect(setUp().call('PFSELFTEST')).toBe('OK');
});

test.each([
  [1000, 2000],
  [3 * MEGABYTE, 4 * MEGABYTE],
])('a string of %i bytes takes about %i once it is appended to', (length, grown) => {
  const { core, call } = setUp(`SETRANGE s ${length - 1} x`);
  expect(sizeOf(core, 's')).toBeLessThan(length + 128);
  call(`APPEND s ${'y'.repeat(130)}`);
  expect(sizeOf(core, 's')).toBeGreaterThan(grown);
  expect(sizeOf(core, 's')).toBeLessThan(grown + 512);
});

test.each([
  [`SETRANGE s ${MEGABYTE} x`, 'string exceeds maximum allowed size'],
  ['APPEND s x', 'string exceeds maximum allowed size'],
  [`SETBIT s ${8 * MEGABYTE} 1`, 'bit offset is not an integer or out of range'],
  [`BITFIELD s SET u8 0 1 SET u8 #${MEGABYTE} 1`, 'bit offset is not an integer or out of range'],
  ['LCS s s', 'transient memory for LCS exceeds'],
])('%s is refused past proto-max-bulk-len', (command, message) => {
  const { call, feed } = setUp('CONFIG SET proto-max-bulk-len 1mb', `SETRANGE s ${MEGABYTE - 1} x`);
  expect(call(command)).toContain(message);
  expect([call('BITCOUNT s'), feed]).toEqual(['4', []]);
});

test.each([
  ['SET k v NX', 'OW update'],
  ['SET k v IFDNE x', 'RW update'],
  ['SET k v GET', 'RW access update'],
  ['DELEX k', 'RM delete'],
  ['DELEX k IFEQ x', 'RW delete'],
  ['BITFIELD k OVERFLOW SAT GET u8 0', 'RO access'],
  ['BITFIELD k GET u8 0 SET u8 0 1', 'RW access update'],
])('%s uses its key as %s', (command, flags) => {
  expect(setUp().call(`COMMAND GETKEYSANDFLAGS ${command}`)).toBe(`k ${flags}`);
});
