import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { StartupError } from '@russet/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withModules } from '../../apps/server/src/modules';
import { LISTENING } from '../differential/harness/pushes';
import { planRound } from '../differential/harness/round';
import { RDB_FIXTURES, REDIS_SERVER, startRedis } from '../support';
import { FIXTURE_NAMES, FIXTURE_TIME, fixtureBytes, fixtureContents } from '../support/rdb-fixtures';
import { connectTo, crashCopy, FIRST_INCREMENT, MANIFEST, newFolder, resp, serve } from './support';

const ROUNDS = Number(process.env.PERSISTENCE_ROUNDS ?? 3);
const GROUPS =
  `array bitmap generic geo hash hash-expiry hyperloglog list scripting set sort sorted-set stream
  stream-groups string transactions`.split(/\s+/);
/** These do not reach an AOF. */
const UNLOGGED = ['CONFIG', 'DEBUG'];

/** Random commands of one group. The opening FLUSHALL is left out, so each round works on what the others left. */
async function work(client, group, seed, skipped = UNLOGGED) {
  const generator = (await import(`../differential/generators/${group}.ts`)).default;
  const commands = planRound(generator, seed)
    .filter((step) => !LISTENING.includes(step))
    .map(({ command }) => command)
    .filter(
      (command, index) =>
        index !== 1 && !skipped.includes(command[0]) && !command.join().includes('set_repl'),
    );
  client.send([...commands, ['RESET']]);
  for (let i = 0; i <= commands.length; i++) await client.next();
}

async function workOnEveryType(client, seed) {
  for (const group of GROUPS) await work(client, group, seed, [...UNLOGGED, 'FLUSHALL', 'FLUSHDB']);
}

async function redisOn(dir, flags) {
  const redis = await startRedis(['--dir', dir, ...flags]);
  onTestFinished(redis.close);
  return connectTo(redis);
}

/** In place of a digest: a score of -0 can come back from a file as 0, and Redis would digest each hole of an array. */
const READS = {
  '+zset\r\n': ['ZRANGE', 0, -1, 'WITHSCORES'],
  '+array\r\n': ['ARSCAN', 0, '18446744073709551614'],
};

async function contentsOf(client) {
  const contents = {};
  for (let db = 0; db < 16; db++) {
    await client.call('SELECT', db);
    client.send([['KEYS', '*']]);
    for (const { bytes: key } of (await client.next()).frame.items) {
      const [read, ...range] = READS[await client.call('TYPE', key)] ?? [];
      const value = await client.call(...(read ? [read, key, ...range] : ['DEBUG', 'DIGEST-VALUE', key]));
      contents[`${db} ${Buffer.from(key).toString('latin1')}`] = [
        value.replaceAll('$2\r\n-0\r\n', '$1\r\n0\r\n'),
        await client.call('PEXPIRETIME', key),
      ];
    }
  }
  await client.call('SELECT', 0);
  return contents;
}

test.for(GROUPS)('random %s commands replay from the AOF', async (group) => {
  const frozen = { now: () => FIXTURE_TIME };
  const { server, call, idle, dir } = await serve(newFolder(), {}, frozen);
  const client = await connectTo(server);
  for (let seed = 0; seed < ROUNDS; seed++) {
    if (seed % 3 === 1) call('BGREWRITEAOF');
    await work(client, group, seed);
    await idle();
    const restarted = await serve(crashCopy(dir), {}, { now: () => FIXTURE_TIME });
    expect(await contentsOf(await connectTo(restarted.server)), `seed ${seed}`).toEqual(
      await contentsOf(client),
    );
    restarted.call('SHUTDOWN NOSAVE');
  }
});

/** Never to be made again: it stands for the files that users have. */
const FIRST_RELEASE_RDB = Buffer.from(
  `UkVESVMwMDE0+glyZWRpcy12ZXIFOC44LjD6CnJlZGlzLWJpdHPAQPoFY3RpbWXCybM2a/oIdXNlZC1tZW3BAAX6CG
  FvZi1iYXNlwAD6DXJ1c3NldC1vcmlnaW4QMzUyNGZjNmNhMTQ5NjdmM/4A+wYBEgFsAQIMDAAAAAIAgWECAQH//P8/
  ehDzWgAAAAFzAXYbAXgBEAAAAAAAAAABAAAAAAAAAAEdHQAAAAoAAQEAAQEBgWYCAAECAQABAAGBdgIEAf8BAQEBAQ
  AAAQBAZEBkAAAAEQF6Dw8AAAACAIFtAoMxLjUE/xABaA0NAAAAAgCBZgKBdgL/CwF0DAIAAAACAAAAAQACAP8B4Ag8
  4sfcLQ==`,
  'base64',
);

test('the files of the first release still load', async () => {
  const dir = newFolder();
  mkdirSync(join(dir, 'appendonlydir'));
  writeFileSync(join(dir, 'dump.rdb'), FIRST_RELEASE_RDB);
  writeFileSync(join(dir, 'appendonlydir/appendonly.aof.1.base.rdb'), FIRST_RELEASE_RDB);
  writeFileSync(join(dir, FIRST_INCREMENT), resp('SELECT 0', 'MULTI', 'RPUSH l b', 'SADD t 3', 'EXEC'));
  writeFileSync(
    join(dir, MANIFEST),
    'file appendonly.aof.1.base.rdb seq 1 type b\nfile appendonly.aof.1.incr.aof seq 1 type i\n',
  );
  const { call } = await serve(dir);
  const reads = [
    'GET s',
    'PEXPIRETIME s',
    'LRANGE l 0 -1',
    'SMEMBERS t',
    'ZSCORE z m',
    'HGET h f',
    'XRANGE x - +',
  ];
  expect(reads.map(call)).toEqual([
    'v',
    99999999999999,
    ['a', '1', 'b'],
    ['1', '2', '3'],
    '1.5',
    'v',
    [['1-1', ['f', 'v']]],
  ]);
});

describe.skipIf(!REDIS_SERVER)('Redis', () => {
  test('loads our AOF and our RDB file', async () => {
    const { server, call, idle, dir } = await serve(newFolder());
    const client = await connectTo(server);
    await workOnEveryType(client, 1);
    call('BGREWRITEAOF');
    await workOnEveryType(client, 2);
    await idle();
    call('SAVE');
    const expected = await contentsOf(client);
    expect(Object.keys(expected).length).toBeGreaterThan(50);
    for (const appendonly of ['yes', 'no'])
      expect(await contentsOf(await redisOn(crashCopy(dir), ['--appendonly', appendonly]))).toEqual(expected);
  });

  test.for(['yes', 'no'])('writes files that we load, with aof-use-rdb-preamble %s', async (preamble) => {
    const dir = newFolder();
    const flags = ['--appendonly', 'yes', '--appendfsync', 'always', '--aof-timestamp-enabled', 'yes'];
    const redis = await redisOn(dir, [...flags, '--aof-use-rdb-preamble', preamble]);
    await workOnEveryType(redis, 3);
    await redis.call('BGREWRITEAOF');
    await expect.poll(() => redis.call('INFO'), { timeout: 60_000 }).toMatch('aof_rewrite_in_progress:0');
    await workOnEveryType(redis, 4);
    await redis.call('SAVE');
    const expected = await contentsOf(await redisOn(crashCopy(dir), ['--appendonly', 'yes']));
    expect(Object.keys(expected).length).toBeGreaterThan(50);
    for (const appendonly of [true, false]) {
      const { server } = await serve(crashCopy(dir), { appendonly });
      expect(await contentsOf(await connectTo(server))).toEqual(expected);
    }
  });
});

describe.skipIf(!RDB_FIXTURES)('each fixture as dump.rdb', () => {
  const names = (RDB_FIXTURES ? readdirSync(RDB_FIXTURES) : [])
    .filter((file) => file.endsWith('.rdb'))
    .map((file) => file.slice(0, -4));
  const READ_ANYWAY = ['gen70-backlen-16383', 'gen88-vectorset', 'hdt-valkey_hash2_with_hfe'];
  const time = { now: () => FIXTURE_TIME };

  test.for(names)('%s', async (name) => {
    const dir = newFolder();
    const rdb = fixtureBytes(name);
    writeFileSync(join(dir, 'dump.rdb'), rdb);
    const keys = FIXTURE_NAMES.includes(name) ? fixtureContents(name).keys : undefined;
    const isHeld = READ_ANYWAY.includes(name) || keys?.every(({ value }) => value !== null);
    const outcome = await serve(dir, {}, time).catch((error) => error);
    expect(readFileSync(join(dir, 'dump.rdb')).equals(rdb)).toBe(true);
    if (!isHeld) {
      expect(outcome).toBeInstanceOf(StartupError);
      expect(outcome.message).toMatch(/^Cannot load .*dump.rdb: .*offset \d+\)$/);
      expect(readdirSync(dir)).toEqual(['dump.rdb']);
      return;
    }
    const engine = createEngine(withModules({ ...time, rdb, config: { 'enable-debug-command': 'yes' } }));
    const onlyAof = newFolder();
    cpSync(join(dir, 'appendonlydir'), join(onlyAof, 'appendonlydir'), { recursive: true });
    const restarted = await serve(onlyAof, { save: '', appendonly: true }, time);
    expect(outcome.call('DEBUG DIGEST')).toBe(engine.call('DEBUG', 'DIGEST'));
    expect(restarted.call('DEBUG DIGEST')).toBe(engine.call('DEBUG', 'DIGEST'));
    engine.close();
  });
});
