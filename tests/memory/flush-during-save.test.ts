import { afterAll, expect, test } from 'vitest';
import { removeBundles, serve } from './small-heap';

afterAll(removeBundles);

test.each(['allkeys-lru', 'noeviction'])(
  'under %s, FLUSHALL during a save makes room at once',
  async (policy) => {
    const flags = ['--appendonly', 'no', '--save', '', '--maxmemory-policy', policy];
    const { call, connection, repeat, info, saved, kill, folder } = await serve({ flags });
    await repeat(0, 100_000, "c('SET', 'old' .. i, string.rep('x', 100))");
    await call('CONFIG', 'SET', 'maxmemory', await info('used_memory'));
    const sets = Array.from({ length: 5000 }, (_, i) => ['SET', i, 'x'.repeat(100)]);
    await call('CONFIG', 'SET', 'rdb-key-save-delay', 100_000_000);
    connection.send([['BGSAVE'], ['FLUSHALL'], ['INFO'], ...sets, ['DBSIZE']]);
    const replies = [];
    while (replies.length < sets.length + 4) replies.push((await connection.next()).raw);
    expect(replies[2]).toMatch(/mem_not_counted_for_evict:\d{8}.*rdb_bgsave_in_progress:1/s);
    expect([new Set(replies.slice(3, -1)), replies.at(-1)]).toEqual([new Set(['+OK\r\n']), ':5000\r\n']);
    await call('CONFIG', 'SET', 'rdb-key-save-delay', 0);
    await saved();
    expect([await info('evicted_keys'), await call('DBSIZE')]).toEqual(['0', ':5000\r\n']);
    await kill();
    expect(await (await serve({ folder, flags })).call('DBSIZE')).toBe(':100000\r\n');
  },
);
