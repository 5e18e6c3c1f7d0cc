import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { VALKEY_SERVER } from '../support';
import { caughtUp, follow, listen, redis, russet } from './nodes';

const SNAPSHOT = readFileSync(new URL('../integration/fixtures/valkey-9.rdb', import.meta.url));

const fieldsOf = async ({ call }, key, ...names) => [
  await call('HMGET', key, ...names),
  await call('HPEXPIRETIME', key, 'FIELDS', names.length, ...names),
];

test('a replica tells its primary that it can read Valkey 9, and loads field TTLs that Valkey 9.1 saved', async () => {
  let heard = '';
  const primary = await listen((socket) =>
    socket.on('data', (request) => {
      heard += request;
      if (request.includes('PSYNC')) {
        socket.write(`+FULLRESYNC ${'a'.repeat(40)} 0\r\n$${SNAPSHOT.length}\r\n`);
        socket.write(SNAPSHOT);
      } else if (!request.includes('ACK')) socket.write('+OK\r\n');
    }),
  );
  const replica = await russet();
  await follow(replica, primary);
  expect(heard).toMatch(/version\r\n\$5\r\n9\.0\.0\r\n.*PSYNC/s);
  expect((await fieldsOf(replica, 'session', 'user', 'token', 'cart')).join(';')).toBe(
    'ann,abc,3;-1,4102444800000,4102444900000',
  );
});

test.skipIf(!VALKEY_SERVER)('it follows a Valkey 9 that holds and changes field TTLs', async () => {
  const [primary, replica] = [await redis([], VALKEY_SERVER), await russet()];
  const run = async (lines) => {
    for (const line of lines.split(/[;\n] */))
      expect(String(await primary.call(...line.split(' '))), line).not.toMatch(/^-[A-Z]/);
  };
  await run('HSET h a 1 b 2 c 3 d 4; HEXPIRE h 1000 FIELDS 2 a b');
  await follow(replica, primary);
  await run(`HPERSIST h FIELDS 1 b; HEXPIRE h 500 NX FIELDS 2 a c; HEXPIRE h 0 FIELDS 1 d
    HSETEX h XX FNX EX 900 FIELDS 2 e 5 f 6; HINCRBY h e 1; HINCRBYFLOAT h f 0.5; HGETEX h EX 800 FIELDS 1 b
    SET k v; SET k w IFEQ v; SET gone v; DELIFEQ gone v`);
  await caughtUp(primary, replica);
  expect(await fieldsOf(replica, 'h', ...'abcdef')).toEqual(await fieldsOf(primary, 'h', ...'abcdef'));
  expect([await replica.call('MGET', 'k', 'gone'), replica.warnings]).toEqual([['w', null], []]);
});
