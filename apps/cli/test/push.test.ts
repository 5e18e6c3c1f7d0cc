import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createEngine } from '@russet/keyspace';
import { readDump } from '@russet/rdb';
import { connect } from '@russet/resp/client';
import { startServer } from '@russet/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { closing } from '../../../tests/integration/support';
import {
  freePort,
  RDB_FIXTURES,
  REDIS_7_SERVER,
  REDIS_SERVER,
  startRedis,
  VALKEY_SERVER,
} from '../../../tests/support';
import { russet, scratchFolder, scriptedServer } from './program';
import { expectedOf, fixture } from './rdb-files';

async function openRedis(flags = [], program = REDIS_SERVER) {
  const redis = await startRedis(flags, program);
  onTestFinished(redis.close);
  const client = await connect(redis.url);
  const differenceFrom = async (file, ...filters) => {
    await client.call('SAVE');
    return (await russet(['rdb', 'diff', file, join(redis.dir, 'dump.rdb'), ...filters])).stdout;
  };
  return {
    ...redis,
    client,
    differenceFrom,
    push: (...args) => russet(['rdb', 'push', ...args, '-u', redis.url]),
  };
}

test('push has no default server', async () => {
  expect(await russet(['rdb', 'push', 'dump.rdb'])).toMatchObject({
    stderr: expect.stringContaining('name the server'),
    code: 1,
  });
});

describe("a Valkey 9 file with TTLs on a hash's fields", () => {
  const file = fileURLToPath(new URL('../../../tests/integration/fixtures/valkey-9.rdb', import.meta.url));
  const deadlines = ['HPEXPIRETIME', 'session', 'FIELDS', 3, 'user', 'token', 'cart'];
  const expected = [-1, 4102444800000, 4102444900000];

  test('is pushed to Russet', async () => {
    const { url, engine } = closing(await startServer());
    expect((await russet(['rdb', 'push', file, '-u', url])).stdout).toBe('Pushed 4 keys\n');
    expect(engine.call(...deadlines)).toEqual(expected);
  });

  test("goes in Valkey's own form to a server that says it is Valkey 9", async () => {
    const info = 'redis_version:7.2.4\r\nvalkey_version:9.1.0\r\n';
    const payloads = {};
    const port = await scriptedServer(([name, key, , payload]) => {
      if (name === 'RESTORE') payloads[key] = Buffer.from(payload, 'latin1');
      return [name === 'INFO' ? `$${info.length}\r\n${info}\r\n` : '+OK\r\n'];
    });
    await russet(['rdb', 'push', file, '-p', port]);
    expect([readDump(payloads.session).version, readDump(payloads.plain).version]).toEqual([80, 11]);
    const engine = closing(createEngine());
    engine.call('RESTORE', 'session', 0, payloads.session);
    expect(engine.call(...deadlines)).toEqual(expected);
  });

  test.skipIf(!VALKEY_SERVER)('is pushed to Valkey 9, and comes back with --rdb', async () => {
    const { client, push, url } = await openRedis(['--repl-diskless-sync-delay', '0'], VALKEY_SERVER);
    expect((await push(file)).stdout).toBe('Pushed 4 keys\n');
    expect(await client.send(deadlines)).toEqual(expected);
    const copy = join(scratchFolder(), 'copy.rdb');
    await russet(['-u', url, '--rdb', copy]);
    expect((await russet(['rdb', 'diff', file, copy])).stdout).toContain('0 changed, 4 same');
  });
});

describe.skipIf(!REDIS_SERVER || !RDB_FIXTURES)('rdb push', () => {
  test('loads every database, and overwrites only when told to', async () => {
    const file = fixture('gen88-mixed');
    const { keys } = expectedOf('gen88-mixed');
    const { client, push, differenceFrom } = await openRedis();
    const taken = Buffer.from(keys[0].key, 'latin1');
    await client.call('SET', taken, 'mine');
    expect((await push(file)).stdout).toMatch(
      new RegExp(`^Pushed ${keys.length - 1} keys;.* 1 already there`),
    );
    expect(String(await client.call('GET', taken))).toBe('mine');
    expect((await push(file, '--replace')).code).toBe(0);
    expect(await differenceFrom(file)).toMatch(/^0 removed, 0 added, 0 changed/);
  });

  test('sends nothing from a damaged file, or when a database would be lost', async () => {
    const damaged = join(scratchFolder(), 'damaged.rdb');
    writeFileSync(damaged, readFileSync(fixture('gen88-hashes')).subarray(0, -20));
    const { client, push } = await openRedis(['--databases', '1']);
    expect((await push(damaged)).stderr).toContain('cut short');
    expect((await push(fixture('gen88-dbs-ttls'))).stderr).toContain('DB index is out of range');
    expect((await push(fixture('gen88-dbs-ttls'), '-n', 0)).stderr).toContain('choose with --db');
    expect(await client.call('DBSIZE')).toBe(0);
  });

  test('stops at an error reply, and names the key', async () => {
    const { push } = await openRedis(['--maxmemory', '1']);
    expect(await push(fixture('gen88-sets'))).toEqual({
      stdout: 'Pushed 0 keys\n',
      stderr: expect.stringMatching(/^Stopped at key .*: OOM/),
      code: 1,
    });
  });

  test.skipIf(!REDIS_7_SERVER)('speaks the version of an older server', async () => {
    const { client, push, differenceFrom } = await openRedis([], REDIS_7_SERVER);
    expect((await push(fixture('gen88-hash-ttl'))).stderr).toContain('RDB version 10 cannot hold');
    expect(await client.call('DBSIZE')).toBe(0);
    expect((await push(fixture('gen88-sets'))).code).toBe(0);
    expect(await differenceFrom(fixture('gen88-sets'))).toMatch(/^0 removed, 0 added, 0 changed/);
  });

  test('fills a cluster of three nodes, which -c finds its way through', async () => {
    const nodes = [];
    for (const slots of [
      [0, 5460],
      [5461, 10922],
      [10923, 16383],
    ]) {
      const bus = await freePort();
      const node = await openRedis(['--cluster-enabled', 'yes', '--cluster-port', `${bus}`]);
      await node.client.call('CLUSTER', 'ADDSLOTSRANGE', ...slots);
      for (const { client } of nodes) await client.call('CLUSTER', 'MEET', '127.0.0.1', node.port, bus);
      nodes.push(node);
    }
    const onEach = (...command) => Promise.all(nodes.map(({ client }) => client.send(command)));
    await expect
      .poll(async () => String(await onEach('CLUSTER', 'INFO')).match(/state:ok/g)?.length, {
        timeout: 60_000,
      })
      .toBe(3);

    const file = fixture('gen88-mixed');
    const keys = expectedOf('gen88-mixed').keys.filter(({ db }) => db === 0);
    expect(await nodes[0].push(file, '--db', 0)).toEqual({
      stdout: `Pushed ${keys.length} keys\n`,
      stderr: '',
      code: 0,
    });
    const sizes = await onEach('DBSIZE');
    expect([Math.min(...sizes) > 0, sizes[0] + sizes[1] + sizes[2]]).toEqual([true, keys.length]);
    for (const [i, node] of nodes.entries()) {
      expect(await node.differenceFrom(file, '--db', 0)).toContain(` 0 added, 0 changed, ${sizes[i]} same`);
    }
    expect((await nodes[1].push(file, '--db', 0)).stdout).toContain(
      `Pushed 0 keys; ${keys.length} already there`,
    );
    const lines = 'SET a 1\nSET b 2\nGET a\n';
    expect((await russet(['-c', '-u', nodes[0].url], { input: lines })).stdout).toMatch(
      /^(-> Redirected .*\nOK\n){2}-> .*\n1\n$/,
    );
    expect((await nodes[2].push(fixture('gen88-functions'))).code).toBe(0);
    for (const libraries of await onEach('FUNCTION', 'LIST')) {
      expect(libraries.length).toBe(expectedOf('gen88-functions').functions.length);
    }
  });
});
