import { describe, expect, test } from 'vitest';
import { Next } from '../src/host';
import { setUp } from './recording-engine';

const range = (count) => Array.from({ length: count }, (_, i) => i);

describe('giving memory back', () => {
  test('a small collection keeps its block while one element comes and goes, but not when most go', () => {
    const { core, call } = setUp(
      `RPUSH list ${range(50)
        .map(() => 'x'.repeat(20))
        .join(' ')}`,
      'EXPIRE list 99',
    );
    const usage = () => Number(call('MEMORY USAGE list'));
    const full = usage();
    call('RPOP list 3');
    expect([usage(), call('TTL list')]).toEqual([full, '99']);
    call('RPUSH list x');
    expect([usage(), call('TTL list')]).toEqual([full, '99']);
    call('RPOP list 40');
    expect(usage()).toBeLessThan(full / 4);
    core.check();
  });

  test.each(['DEL big', 'SET big x', 'FLUSHALL ASYNC'])('%s frees a large value in slices', (command) => {
    const { core, call } = setUp(
      `SADD big ${range(20_000)
        .map((i) => `m${i}`)
        .join(' ')}`,
    );
    const { heap } = core.context;
    const full = heap.usedBytes;
    call(command);
    expect(call('INFO memory')).toContain('lazyfree_pending_objects:1');
    let slices = 0;
    while (core.reclaimer.run(0) === Next.Soon) slices++;
    expect(slices).toBeGreaterThan(5);
    expect(heap.usedBytes - setUp().core.context.heap.usedBytes).toBeLessThan(full / 1000);
  });

  test('keys deleted during a compaction start another', () => {
    const { core, call } = setUp();
    const { heap } = core.context;
    for (const i of range(30_000)) call(`SETRANGE k${i} 3999 x`);
    const deleteWhere = (test) =>
      call(
        `DEL ${range(30_000)
          .filter(test)
          .map((i) => `k${i}`)
          .join(' ')}`,
      );
    deleteWhere((i) => i % 10 < 4);
    for (let slices = 0; slices < 25; slices++) expect(core.reclaimer.run(0)).toBe(Next.Soon);
    deleteWhere((i) => i % 10 < 9);
    while (core.reclaimer.run(0) !== Next.Done);
    expect(heap.slackBytes).toBeLessThan(heap.usedBytes);
    expect(call('DBSIZE')).toBe('3000');
  });

  test('a compaction takes at most a page more, and leaves its room to any size of value', () => {
    const { core, call } = setUp();
    const { heap } = core.context;
    const touched = () => heap.usedBytes + heap.slackBytes;
    for (const i of range(40_000)) call(`SETRANGE k${i} 3999 x`);
    call(['DEL', ...range(10_000).map((i) => `k${i * 4}`)]);
    const full = touched();
    expect(core.reclaimer.run(Infinity)).toBe(Next.Soon);
    while (core.reclaimer.run(0) !== Next.Done) expect(touched()).toBeLessThanOrEqual(full + 2 ** 25);
    for (const i of range(4000)) call(`SETRANGE larger${i} 8999 x`);
    expect(touched()).toBeLessThan(full * 1.02);
    core.check();
  });

  test('after nine keys in ten are deleted, the heap shrinks by itself and the rest are intact', () => {
    const { core, call } = setUp();
    const text = (i) => String(i).padEnd(4000, '.');
    const writes = [
      (i) => `SET k${i} ${text(i)} EX 100`,
      (i) => `HSET k${i} f ${text(i)}`,
      (i) => `ZADD k${i} 1 ${text(i)}`,
    ];
    const reads = [(i) => `GET k${i}`, (i) => `HGET k${i} f`, (i) => `ZRANGE k${i} 0 0`];
    for (const i of range(6000)) call(writes[i % 3](i));
    for (const i of range(6000)) if (i % 10 > 0) call(`DEL k${i}`);
    const { heap } = core.context;
    const before = heap.usedBytes + heap.slackBytes;
    for (let i = 0; core.reclaimer.run(0) !== Next.Done; i++) call(`SET meanwhile${i % 50} ${i}`);
    expect(heap.usedBytes + heap.slackBytes).toBeLessThan(before / 4);
    for (let i = 0; i < 6000; i += 10) expect(call(reads[i % 3](i))).toBe(text(i));
    expect(call('TTL k30')).toBe('100');
    core.check();
  });

  test('MEMORY USAGE follows what a key holds, and MEMORY PURGE trims spare room', () => {
    const { call } = setUp('SET k a', `APPEND k ${'a'.repeat(3000)}`);
    expect(Number(call('MEMORY USAGE k'))).toBeGreaterThan(6000);
    call('MEMORY PURGE');
    expect(Number(call('MEMORY USAGE k'))).toBeLessThan(3600);
    expect([call('STRLEN k'), call('MEMORY USAGE none')]).toEqual(['3001', '$-1']);
    expect(call('MEMORY STATS')).toContain('keys.count 1 ');
  });
});

describe('maxmemory', () => {
  const VALUE = 'v'.repeat(1000);

  /** Of 400 keys the even ones have deadlines, and the first hundred are used, and expire, last. */
  function squeeze(policy) {
    const engine = setUp(
      `CONFIG SET maxmemory-policy ${policy} maxmemory-eviction-tenacity 100 lfu-log-factor 0`,
    );
    const { core, clock, call } = engine;
    for (const i of range(400)) call(`SET k${i} ${VALUE}${i % 2 === 0 ? ` EX ${9000 - i}` : ''}`);
    clock.advance(10_000);
    for (const i of range(100)) call(policy.endsWith('lrm') ? `SETRANGE k${i} 0 v` : `GET k${i}`);
    if (policy.endsWith('lrm')) for (const i of range(300)) call(`GET k${100 + i}`);
    const limit = Math.floor(core.context.heap.usedBytes * 0.8);
    call(`CONFIG SET maxmemory ${limit}`);
    return { ...engine, limit, gone: range(400).filter((i) => call(`EXISTS k${i}`) === '0') };
  }

  const ranked = [
    'allkeys-lru',
    'allkeys-lfu',
    'allkeys-lrm',
    'volatile-lru',
    'volatile-lfu',
    'volatile-lrm',
    'volatile-ttl',
  ];

  test.each([...ranked, 'allkeys-random', 'volatile-random'])('%s', (policy) => {
    const { core, feed, limit, gone } = squeeze(policy);
    expect(limit - core.context.heap.usedBytes).toSatisfy((room) => room >= 0 && room < 2000);
    expect(gone.some((i) => i % 2 === 1)).toBe(policy.startsWith('allkeys'));
    expect(gone.filter((i) => i < 100).length > 3).toBe(policy.endsWith('random'));
    expect(feed.filter((line) => line.startsWith('DEL')).sort()).toEqual(gone.map((i) => `DEL k${i}`).sort());
  });

  test('with nothing to evict, writes are refused and reads and deletions are not', () => {
    const { call, connect, gone } = squeeze('noeviction');
    expect([gone, call('SET new v')]).toEqual([
      [],
      "-OOM command not allowed when used memory > 'maxmemory'.",
    ]);
    expect(connect('MULTI', 'SET new v').call('EXEC')).toMatch(/^-EXECABORT/);
    expect(call(['EVAL', "return redis.call('set', 'new', 'v')", '0'])).toMatch(/^-OOM/);
    expect(
      call(
        `DEL ${range(100)
          .map((i) => `k${i}`)
          .join(' ')}`,
      ),
    ).toBe('100');
    expect(call('SET new v')).toBe('OK');
  });

  test('commands are checked only from the write that passes the limit until the data is within it again', () => {
    const { core, client, call, connect } = setUp('CONFIG SET maxmemory 100000', 'SET small x');
    const queueing = connect('MULTI');
    expect(core.admission.isOpenTo(client)).toBe(true);
    call('SETRANGE large 200000 x');
    expect([queueing.call('GET small'), call('SET k v')]).toEqual(
      Array(2).fill(expect.stringMatching(/^-OOM/)),
    );
    expect([call('DEL large'), call('SET k v'), core.admission.isOpenTo(client)]).toEqual(['1', 'OK', true]);
  });

  test('maxmemory-clients closes the largest client that may be evicted', () => {
    const { core, connect, call } = setUp('CONFIG SET maxmemory-clients 200kb');
    const clients = [
      connect('SUBSCRIBE big'),
      connect('CLIENT NO-EVICT ON', 'SUBSCRIBE big'),
      connect('SUBSCRIBE small'),
    ];
    call(`PUBLISH big ${VALUE.repeat(300)}`);
    core.background.tick();
    expect(clients.map(({ client }) => client.isClosed)).toEqual([true, false, false]);
  });
});

test.each([
  ['SRANDMEMBER set -9223372036854775807', 'out of range'],
  ['HRANDFIELD hash -1000000000 WITHVALUES', 'out of range'],
  ['ZRANDMEMBER zset -1000000000', 'out of range'],
  ['SETRANGE new 536870912 x', 'exceeds maximum allowed size'],
  ['SETBIT new 4294967296 1', 'out of range'],
  ['BITFIELD new SET u8 #536870912 1', 'out of range'],
  ['LCS long long', 'exceeds proto-max-bulk-len'],
])('%s is refused', (command, cause) => {
  const { call, feed } = setUp('SADD set a', 'HSET hash a 1', 'ZADD zset 1 a', 'SETRANGE long 100000 x');
  expect(call(command)).toMatch(new RegExp(`^-ERR .*${cause}`));
  expect([call('DBSIZE'), feed]).toEqual(['4', []]);
});
