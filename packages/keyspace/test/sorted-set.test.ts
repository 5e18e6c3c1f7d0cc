// What the differential test cannot see: waiting clients, events, the write feed, chance and memory.

import { expect, test } from 'vitest';
import { setUp } from './recording-engine';

const LARGE = `ZADD large ${Array.from({ length: 300 }, (_, i) => `${i} m${i}`).join(' ')}`;

test('waiting clients are served in order, and the feed gets plain pops', () => {
  const { send, call, feed, clock } = setUp();
  const replies = ['BZPOPMAX other z 0', 'BZMPOP 0 1 z MIN COUNT 5', 'BZPOPMIN z 1.5'].map(send);
  call('ZADD z 1 a 2 b 3 c');
  clock.advance(1499);
  expect(replies.map((reply) => reply())).toEqual(['z c 3', 'z a 1 b 2', '']);
  clock.advance(2);
  expect(replies[2]()).toBe('*-1');
  expect(feed).toEqual(['ZADD z 1 a 2 b 3 c', 'ZPOPMAX z', 'ZPOPMIN z 2']);
});

test.each([
  ['ZADD z 1 a', []],
  ['ZADD new XX 1 a', []],
  ['ZADD z 5 c x d', []],
  ['ZPOPMIN z 0', []],
  ['ZREMRANGEBYSCORE z 5 9', []],
  ['GEOADD z NX 1 1 a', []],
  ['ZADD z INCR 1 a', ['zincr z']],
  ['ZREM z a b', ['zrem z', 'del z']],
  ['ZREMRANGEBYLEX z - [a', ['zremrangebylex z'], 'ZREMRANGEBYRANK z 0 0'],
  ['ZMPOP 2 none z MAX COUNT 9', ['zpopmax z', 'del z'], 'ZPOPMAX z 2'],
  ['ZDIFFSTORE z 2 z z', ['del z']],
  ['ZUNIONSTORE new 1 z', ['new new', 'zunionstore new']],
  ['ZRANGESTORE z z 0 0', ['overwritten z', 'zrangestore z']],
  ['GEOADD z CH 13.361389 38.115556 c', ['zadd z'], 'zadd z CH 3479099956230698 c'],
  ['GEORADIUSBYMEMBER z a 1 km STORE new', ['new new', 'georadiusstore new']],
])('the events and feed of %s', (line, expected, fed = line) => {
  const { call, feed, events } = setUp('ZADD z 1 a 2 b');
  call(line);
  expect(events).toEqual(expected);
  expect(feed).toEqual(expected.length === 0 ? [] : [fed]);
});

test.each([5, 250, -400])('ZRANDMEMBER %d pairs members with their own scores', (count) => {
  const pairs =
    setUp(LARGE)
      .call(`ZRANDMEMBER large ${count} WITHSCORES`)
      .match(/m(\d+) \1\b/g) ?? [];
  expect(pairs).toHaveLength(Math.abs(count));
  expect(new Set(pairs).size === pairs.length).toBe(count > 0);
});

test('ZSCAN meets every member that stays, while others go', () => {
  const { call } = setUp(LARGE);
  const seen = new Set<string>();
  let cursor = '0';
  do {
    const [next, ...words] = call(`ZSCAN large ${cursor} MATCH m?`).split(' ');
    for (const word of words) if (word.startsWith('m')) seen.add(word);
    call('ZREMRANGEBYRANK large 10 40');
    cursor = next;
  } while (cursor !== '0');
  expect(seen.size).toBe(10);
});

test('results that are not stored give their memory back', () => {
  const { core, call } = setUp(LARGE, 'ZADD small 1 m1');
  call('ZINTERCARD 2 large large');
  const { usedBytes } = core.context.heap;
  expect(call('ZUNION 2 large small').split(' ')).toHaveLength(300);
  expect(call('ZINTER 2 large small WITHSCORES')).toBe('m1 2');
  expect(call('ZDIFFSTORE none 2 small large')).toBe('0');
  expect(call('GEOSEARCHSTORE none large FROMLONLAT 0 0 BYRADIUS 1 m')).toBe('0');
  // A rehash that ends frees its old table, so less is fine.
  expect(core.context.heap.usedBytes).toBeLessThanOrEqual(usedBytes);
  core.check();
});

test.each([
  ['ZREMRANGEBYLEX z (a [c', 'ZREMRANGEBYRANK z 1 2'],
  ['ZRANGESTORE copy z + - BYLEX REV LIMIT 1 2', 'ZRANGESTORE copy z 1 2'],
  ['ZRANGESTORE z z (x + BYLEX', 'ZRANGESTORE z z 1 0'],
])('%s is fed by rank, which every replica reads alike', (command, fed) => {
  const { call, feed } = setUp('ZADD z 0 a 0 b 0 c 0 d');
  call(command);
  expect(feed).toEqual([fed]);
});
