import { Random } from '@russet/bytes/internals';
import { encodeCommand } from '@russet/resp';
import { expect, test } from 'vitest';
import { dial, serve } from './wire';

const dialMany = (server, count) => Promise.all(Array.from({ length: count }, () => dial(server)));
const turn = () => new Promise(setImmediate);

test('short and long requests of several clients run in the order in which they were sent', async () => {
  const server = await serve();
  const lines = await dialMany(server, 6);
  for (const line of lines) await line.say('PING');
  await turn();
  const replies = lines.map((line, i) => line.say(`RPUSH order ${String(i).repeat(i % 3 === 2 ? 5000 : 1)}`));
  expect(await Promise.all(replies)).toEqual(lines.map((_, i) => `:${i + 1}\r\n`));
});

test('a client that sends and leaves at once has its command run', async () => {
  const server = await serve();
  const [ending, destroyed] = await dialMany(server, 2);
  ending.socket.end('INCR n\r\n');
  destroyed.socket.write('INCR n\r\n', () => destroyed.socket.destroy());
  expect(await ending.untilClosed()).toMatch(/^:\d\r\n$/);
  await expect.poll(() => server.engine.call('GET', 'n')).toBe('2');
});

test('requests that are cut anywhere, and arrive together, each get their own reply', async () => {
  const server = await serve();
  for (let i = 0; i < 30_000; i++) server.engine.call('SET', `key:${i}`, `${i}`.padEnd(40, '.'));
  const lines = await dialMany(server, 60);
  const random = new Random(1);
  await Promise.all(
    lines.map(async ({ socket, read, say }, client) => {
      const isElsewhere = client % 7 === 6;
      if (isElsewhere) await say('SELECT 1');
      const keys = Array.from({ length: 100 }, () => random.below(30_000));
      const expected = keys
        .map((i) => (isElsewhere ? '$-1\r\n' : `$40\r\n${`${i}`.padEnd(40, '.')}\r\n`))
        .join('');
      const bytes = Buffer.concat(keys.map((i) => encodeCommand(['GET', `key:${i}`])));
      socket.setNoDelay();
      for (let at = 0; at < bytes.length; await turn()) {
        const end = at + 1 + random.below(random.below(10) === 0 ? 1500 : 400);
        socket.write(bytes.subarray(at, end));
        at = end;
      }
      expect(await read((text) => text.length >= expected.length)).toBe(expected);
    }),
  );
});
