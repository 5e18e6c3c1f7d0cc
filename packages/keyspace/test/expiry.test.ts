import { expect, test } from 'vitest';
import { Next } from '../src/host';
import { setUp } from './recording-engine';

test('a key lives through its last millisecond, and then goes without being asked for', () => {
  const { clock, call, feed, events } = setUp('SET k v PX 100', 'SET later v PX 500');
  clock.advance(100);
  expect(call('PTTL k')).toBe('0');
  clock.advance(1);
  expect([feed, events, call('DBSIZE')]).toEqual([['DEL k'], ['expired k'], '1']);
});

test.each([
  ['GET k', '$-1', 'DEL k'],
  ['APPEND k w', '1', 'MULTI DEL k APPEND k w EXEC'],
  ['RANDOMKEY', '$-1', 'DEL k'],
])('%s meets an expired key', (command, reply, fed) => {
  const { core, clock, call, feed } = setUp('SET k v PX 100');
  core.expiry.isEnabled = false;
  clock.advance(101);
  expect([call('DBSIZE'), call(command), feed]).toEqual(['1', reply, [fed]]);
});

test('a replica and a paused engine hide an expired key, and keep it', () => {
  for (const state of ['isReplica', 'areWritesPaused']) {
    const { core, clock, call, feed } = setUp('SET k v PX 100');
    core.demands.set(core, { [state]: true });
    clock.advance(101);
    expect([call('GET k'), call('DBSIZE'), feed]).toEqual(['$-1', '1', []]);
  }
});

test('mass expiry runs in slices, and misses nothing when keys change between them', () => {
  const { core, clock, call } = setUp();
  for (let i = 0; i < 3000; i++) call(`SET k${i} v PX ${i % 3 === 0 ? 9000 : 100}`);
  core.expiry.isEnabled = false;
  clock.advance(101);
  core.expiry.isEnabled = true;
  let slices = 0;
  for (; core.expiry.run(0) === Next.Soon; slices++) call(`DEL k${slices * 3}`);
  expect(slices).toBeGreaterThan(10);
  expect([core.stats.expiredKeys, call('DBSIZE')]).toEqual([2000, String(1000 - slices)]);
  clock.advance(9000);
  expect([call('DBSIZE'), core.expiry.run(0)]).toEqual(['0', Next.Done]);
});
