import { once } from 'node:events';
import { connect } from 'node:net';
import { encodeCommand } from '@russet/resp';
import { afterAll, expect, test } from 'vitest';
import { removeBundles, SHORTAGE, serve } from './small-heap';

afterAll(removeBundles);

/** At 50 bytes of objects each, this many elements would fill the heap. */
const COUNT = 400_000;
const OPTIONS = { heapMb: 20, flags: ['--save', '', '--enable-debug-command', 'yes'] };

/** The start of a reply that may be too long to decode, from a connection of its own. */
async function startOfReply(port, command) {
  const socket = connect(port, '127.0.0.1');
  socket.write(encodeCommand(command));
  const [chunk] = await Promise.race([once(socket, 'data'), once(socket, 'end')]);
  socket.destroy();
  return String(chunk).slice(0, 200).replaceAll('\r\n', ' ');
}

test.each([
  ['keys', "c('SET', i, i)", { 'KEYS *': `*${COUNT}`, 'SCAN 0 COUNT 9999999': `*2 $1 0 *${COUNT}` }],
  [
    'a set',
    "c('SADD', 's', i)",
    {
      'SORT s DESC': `*${COUNT} $6 399999 $6 399998`,
      'SORT s ALPHA BY weight* GET # STORE d': `:${COUNT}`,
      'SSCAN s 0 COUNT 9999999': `*2 $1 0 *${COUNT}`,
      'SRANDMEMBER s 133000': '*133000',
      'SUNIONSTORE d s none': `:${COUNT}`,
      'SPOP s 399000': '*399000',
    },
  ],
  [
    'a sorted set',
    "c('GEOADD', 'z', i % 1000 / 1000, i / 1e7, i)",
    {
      'GEOSEARCH z FROMLONLAT 0 0 BYRADIUS 999 km ASC': `*${COUNT} $1 0 $4 1000`,
      'ZINTERSTORE d 2 z z': `:${COUNT}`,
      'ZPOPMIN z 399000': '*798000',
    },
  ],
  [
    'a list',
    "c('RPUSH', 'l', i % 2)",
    { 'SORT l STORE d': `:${COUNT}`, 'DEBUG DIGEST-VALUE l': '*1 +', 'LREM l 0 1': `:${COUNT / 2}` },
  ],
  [
    'fields that expire together',
    "c('HSETEX', 'h', 'PX', 1, 'FIELDS', 1, i, i) if i == 0 then c('HSET', 'h', 'last', 1) end",
    { 'HRANDFIELD h': '$4 last' },
  ],
  [
    'pending entries',
    "c('XADD', 'x', i + 1, 'a', 1) if i == 0 then c('XGROUP', 'CREATE', 'x', 'g', 0) end",
    {
      'XREADGROUP GROUP g first STREAMS x >': `*1 *2 $1 x *${COUNT}`,
      'XAUTOCLAIM x g second 0 0 COUNT 9999999 JUSTID': `*3 $3 0-0 *${COUNT} $3 1-0 $3 2-0`,
      'XTRIM x MAXLEN 0': `:${COUNT}`,
      'XAUTOCLAIM x g first 0 0 COUNT 9999999': `*3 $3 0-0 *0 *${COUNT} $3 1-0 $3 2-0`,
    },
  ],
])('commands on %s make no object for each element', async (_, step, replies) => {
  const { port, call, repeat } = await serve(OPTIONS);
  await call('DEBUG', 'SET-ACTIVE-EXPIRE', 0);
  expect(await repeat(0, COUNT, step)).toBe('$-1\r\n');
  for (const [line, start] of Object.entries(replies))
    expect((await startOfReply(port, line.split(' '))).slice(0, start.length), line).toBe(start);
});

test('a request with more arguments or keys than the heap can hold is refused', async () => {
  const { port, call } = await serve({ ...OPTIONS, heapMb: 48 });
  const names = (length) => Array.from({ length }, (_, i) => `name${i}`);
  const keys = names(150_000);
  await call('SADD', 's', 1);
  for (const command of [
    ['MSET', ...names(1_000_000)],
    ['SUNION', ...keys.map(() => 's')],
    ['ZUNION', keys.length, ...keys],
    ['WATCH', ...keys],
    ['SUBSCRIBE', ...keys],
    ['BLPOP', ...keys, 0],
  ]) {
    expect(await startOfReply(port, command), command[0]).toMatch(SHORTAGE);
  }
  expect([await call('DBSIZE'), await startOfReply(port, ['SADD', 's', ...keys])]).toEqual([
    ':1\r\n',
    ':150000 ',
  ]);
});

test('tracking forgets the oldest keys before they fill the heap', async () => {
  const { call, repeat, info } = await serve(OPTIONS);
  await call('CLIENT', 'TRACKING', 'ON');
  for (let i = 0; i < 200_000; i += 1000) await repeat(i, i + 1000, "c('GET', i)");
  expect(Number(await info('tracking_total_keys'))).toSatisfy((count) => count > 1000 && count < 10_000);
  expect([await call('FLUSHALL'), await info('tracking_total_keys')]).toEqual(['+OK\r\n', '0']);
});
