// What the differential test cannot see: time, events, the write feed, replicas, chance and memory.

import { HASH } from '@russet/containers/internals';
import { describe, expect, test } from 'vitest';
import { Snapshot } from '../src/host';
import { setUp as setUpEngine } from './recording-engine';

/** Records events with their fields, and without their key. */
function setUp(...script) {
  const engine = setUpEngine(...script);
  const events = [];
  const { hooks } = engine.core;
  hooks.keyEvent.listen((_, __, event) => events.push(event));
  hooks.fieldEvent.listen((_, __, { fields }) => events.push(`${events.pop()}(${fields})`));
  return { ...engine, events };
}

const range = (count) => Array.from({ length: count }, (_, i) => `m${i}`);

describe.each([512, 0])('field deadlines with hash-max-listpack-entries %i', (limit) => {
  /** Field a is due at 1100 and b at 1200; c has no deadline. */
  const withHash = (...script) =>
    setUp(
      `CONFIG SET hash-max-listpack-entries ${limit}`,
      'HSET h a 1 b 2 c 3',
      'HPEXPIRE h 100 FIELDS 1 a',
      'HPEXPIRE h 200 FIELDS 1 b',
      ...script,
    );

  test.each([
    ['HSET h c 4 d 5', 'HSET h c 4 d 5', 'hset(c,d)'],
    ['HDEL h c d', 'HDEL h c d', 'hdel(c)'],
    ['HGETDEL h FIELDS 4 a b c d', 'HDEL h a b c', 'hdel(a,b,c) del'],
    ['HINCRBYFLOAT h c 0.5', 'HSET h c 3.5', 'hincrbyfloat(c)'],
    ['HINCRBYFLOAT h a 0.5', 'HSETEX h KEEPTTL FIELDS 1 a 1.5', 'hincrbyfloat(a)'],
    ['HEXPIRE h 5 NX FIELDS 3 a c d', 'HPEXPIREAT h 6000 FIELDS 1 c', 'hexpire(c)'],
    ['HEXPIRE h 0 FIELDS 2 a c', 'MULTI HDEL h a HDEL h c EXEC', 'hdel(a,c)'],
    ['HEXPIRE h 5 XX FIELDS 1 c', '', ''],
    ['HPERSIST h FIELDS 2 a c', 'HPERSIST h FIELDS 1 a', 'hpersist(a)'],
    ['HGETEX h PX 5 FIELDS 2 c d', 'HPEXPIREAT h 1005 FIELDS 1 c', 'hexpire(c)'],
    ['HGETEX h PERSIST FIELDS 1 b', 'HPERSIST h FIELDS 1 b', 'hpersist(b)'],
    ['HGETEX h FIELDS 1 b', '', ''],
    ['HSETEX h FIELDS 1 d 4 EX 5', 'HSETEX h FIELDS 1 d 4 PXAT 6000', 'hset(d) hexpire(d)'],
    ['HSETEX h PXAT 5 FIELDS 1 c 4', 'HDEL h c', 'hset(c) hdel(c)'],
    ['HSETEX h FNX FIELDS 2 d 4 c 5', '', ''],
  ])('%s is fed as "%s"', (line, fed, told) => {
    const { call, feed, events } = withHash();
    call(line);
    expect([feed.join(), events.join(' ')]).toEqual([fed, told]);
  });

  test('fields go once their time has passed, and the key with the last', () => {
    const { core, clock, call, feed, events } = withHash('HDEL h c');
    clock.set(1100);
    expect(call('HGET h a')).toBe('1');
    clock.set(1101);
    expect(call('HLEN h')).toBe('1');
    clock.set(1201);
    expect(call('DBSIZE')).toBe('0');
    expect([feed, events]).toEqual([
      ['HDEL h a', 'HDEL h b'],
      ['hexpired(a)', 'hexpired(b)', 'del'],
    ]);
    expect(core.stats).toMatchObject({ expiredFields: 2, activelyExpiredFields: 2 });
  });

  test('a read that meets an expired field feeds only its deletion, and breaks a WATCH', () => {
    const { core, clock, call, feed } = withHash('WATCH h');
    core.expiry.isEnabled = false;
    clock.set(1300);
    expect(call('HMGET h a c')).toBe('$-1 3');
    expect(feed).toEqual(['HDEL h a']);
    expect(['MULTI', 'EXEC'].map((line) => call(line))).toEqual(['OK', '*-1']);
  });

  test('a read that takes the last field tells of it only by the deletion', () => {
    const { core, clock, call, feed, events } = withHash('HDEL h c');
    core.expiry.isEnabled = false;
    clock.set(1300);
    call('HMGET h a b');
    expect([feed, events]).toEqual([['MULTI HDEL h a HDEL h b EXEC'], ['hexpired(a)', 'del']]);
  });

  test("a key that HSETEX refills keeps its deadline in the feed's copy too", () => {
    const { core, clock, call, feed } = withHash('HDEL h b c', 'PEXPIREAT h 9000');
    core.expiry.isEnabled = false;
    clock.set(1300);
    call('HSETEX h FNX FIELDS 1 a 5');
    expect(feed).toEqual(['MULTI HDEL h a HSETEX h FNX FIELDS 1 a 5 PEXPIREAT h 9000 EXEC']);
  });

  test.each([
    ['RENAME h g', 'g'],
    ['COPY h g', 'g'],
    ['MOVE h 1,SELECT 1', 'h'],
    ['SWAPDB 0 1,SELECT 1', 'h'],
  ])('deadlines survive %s', (script, key) => {
    const { core, clock, call } = withHash(...script.split(','));
    core.background.tick();
    clock.set(1300);
    expect(call(`HLEN ${key}`)).toBe('1');
    expect(call('INFO keyspace')).not.toMatch(/subexpiry=[^0]/);
    core.check();
  });

  test.each(['DEL h', 'SET h text', 'HSET h a 1 b 2', 'HPERSIST h FIELDS 2 a b', 'FLUSHDB', 'HDEL h a b'])(
    '%s takes the hash off the schedule',
    (line) => {
      const { core, call } = withHash();
      expect(core.databases[0].table.hashSchedule.size).toBe(1);
      call(line);
      expect(core.databases[0].table.hashSchedule.size).toBe(0);
    },
  );

  test('a replica hides expired fields, and leaves them to its primary', () => {
    const { client, core, clock, call, feed } = withHash();
    core.demands.set(core, { isReplica: true });
    clock.set(1300);
    expect(['HGET h a', 'HGETALL h', 'HSCAN h 0', 'HLEN h'].map((line) => call(line))).toEqual([
      '$-1',
      'c 3',
      '0 c 3',
      '3',
    ]);
    expect(feed).toEqual([]);
    client.kind = 'primary';
    expect(call('HINCRBY h a 1')).toBe('2');
  });

  test('a snapshot keeps fields that expire while it runs', () => {
    const { core, clock } = withHash();
    const sizes = [];
    const snapshot = new Snapshot(core, (_, entry) => sizes.push(entry.as(HASH).size));
    clock.set(1300);
    while (!snapshot.step(100));
    expect(sizes).toEqual([3]);
  });
});

describe('sets', () => {
  test.each([
    ['SPOP s', 1],
    ['SPOP s 2500', 2500],
  ])('%s is fed as the removal of what it returned', (line, count) => {
    const { call, feed } = setUp(`SADD s ${range(3000).join(' ')}`);
    const popped = call(line).split(' ');
    expect(new Set(popped).size).toBe(count);
    expect(feed.join().match(/m\d+/g)).toEqual(popped);
    expect(call('SCARD s')).toBe(String(3000 - count));
  });

  test('a table that SPOP nearly empties is packed again', () => {
    const { call } = setUp(`SADD s ${range(300).join(' ')}`, 'SPOP s 250');
    expect(call('OBJECT ENCODING s')).toBe('listpack');
  });

  test.each([
    ['SMOVE s t a', 'srem del new sadd'],
    ['SPOP s 5', 'spop del'],
    ['SUNIONSTORE t s', 'new sunionstore'],
    ['SDIFFSTORE s s s', 'del'],
    ['SADD s a', ''],
  ])('%s tells "%s"', (line, told) => {
    const { call, events } = setUp('SADD s a');
    call(line);
    expect(events.join(' ')).toBe(told);
  });

  test('results that are not stored are freed', () => {
    const { core, call } = setUp(`SADD s ${range(300).join(' ')}`, 'COPY s t', 'SADD u 1');
    const before = core.context.heap.usedBytes;
    for (const line of ['SUNION s t', 'SDIFF s u', 'SDIFFSTORE none s t u u u u u u']) call(line);
    core.reclaimer.purge();
    expect(core.context.heap.usedBytes).toBeLessThanOrEqual(before);
  });
});

test.each(['SRANDMEMBER s', 'HRANDFIELD h'])(
  '%s refuses an absurd count, or stops at an output limit',
  (line) => {
    const { client, call } = setUp('SADD s a', 'HSET h a 1');
    expect(call(`${line} -9223372036854775807`)).toMatch(/^-ERR value is out of range, at most \d+ elements/);
    client.reply.limit = 1000;
    call(`${line} -999999999`);
    expect(client.reply.overflowed).toBe(true);
  },
);
