import { expect, test } from 'vitest';
import { freePort } from '../support';
import { caughtUp, follow, HOST, open, russet, shows } from './nodes';

async function servers() {
  const [source, target] = await Promise.all([russet(), russet()]);
  await source.call('MSET', 'a', 1, 'b', 2, 'c', 3);
  const migrate = (key, ...options) => source.call('MIGRATE', HOST, target.port, key, 0, 20_000, ...options);
  return { source, target, migrate };
}

/** Starts a migration of `a` that stays in flight until `finish`. */
async function stalled() {
  const { source, target, migrate } = await servers();
  await target.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
  const reply = migrate('a');
  await shows(target, { blocked_clients: '1' });
  const finish = () => target.call('CLIENT', 'UNPAUSE').then(() => reply);
  return { source, target, finish };
}

test('moves the keys that the target accepts, and tells replicas', async () => {
  const { source, target, migrate } = await servers();
  const replica = await russet();
  await follow(replica, source);
  await source.call('EXPIRE', 'a', 1000);
  await target.call('SET', 'b', 'taken');
  expect(await migrate('', 'KEYS', 'a', 'b', 'absent')).toMatch(/^-ERR Target .* BUSYKEY/);
  expect(await migrate('b', 'COPY', 'REPLACE')).toBe('OK');
  expect(await migrate('a')).toBe('NOKEY');
  expect(await target.call('MGET', 'a', 'b')).toEqual(['1', '2']);
  expect(await target.call('TTL', 'a')).toBeGreaterThan(900);
  await caughtUp(source, replica);
  for (const node of [source, replica]) expect(await node.call('MGET', 'a', 'b')).toEqual([null, '2']);
});

test('logs in, and never reuses a login that was not given', async () => {
  const { target, migrate } = await servers();
  await target.call('CONFIG', 'SET', 'requirepass', 'secret');
  expect(await migrate('a', 'AUTH', 'secret')).toBe('OK');
  expect(await migrate('b')).toMatch(/NOAUTH/);
  expect(await migrate('b', 'AUTH2', 'default', 'wrong')).toMatch(/WRONGPASS/);
  await target.call('CLIENT', 'KILL', 'TYPE', 'normal');
  expect(await migrate('b', 'AUTH', 'secret')).toBe('OK');
});

test('keeps the key when the target cannot take it', async () => {
  const { source, target } = await servers();
  expect(await source.call('MIGRATE', HOST, await freePort(), 'a', 0, 1000)).toMatch(/^-IOERR/);
  expect(await source.call('MIGRATE', HOST, 'junk', 'a', 0, 1000)).toMatch(/^-IOERR/);
  expect(await source.call('MIGRATE', HOST, target.port, 'a', 99, 20_000)).toMatch(/out of range/);
  await target.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
  expect(await source.call('MIGRATE', HOST, target.port, 'a', 0, 50)).toMatch(/^-IOERR/);
  expect([await source.call('GET', 'a'), await target.call('DBSIZE')]).toEqual(['1', 0]);
});

test('serves reads meanwhile, and runs writes afterwards', async () => {
  const { source, target, finish } = await stalled();
  const [reader, writer] = [await open(source.port), await open(source.port)];
  const appended = writer.call('APPEND', 'a', 'late');
  await shows(reader, { blocked_clients: '1' });
  expect(await reader.call('GET', 'a')).toBe('1');
  expect([await finish(), await appended]).toEqual(['OK', 4]);
  expect([await source.call('GET', 'a'), await target.call('GET', 'a')]).toEqual(['late', '1']);
});

test('keeps a key that a synchronous call changed meanwhile', async () => {
  const { source, finish } = await stalled();
  source.server.engine.call('APPEND', 'a', 'late');
  expect(await finish()).toMatch(/changed while/);
  expect(await source.call('GET', 'a')).toBe('1late');
});
