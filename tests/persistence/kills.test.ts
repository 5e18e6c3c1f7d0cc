import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { launch } from './program';
import { crashCopy, newFolder, serve } from './support';

const KILLS = Number(process.env.PERSISTENCE_KILLS ?? 6);
const SEED = Number(process.env.PERSISTENCE_SEED ?? 1);
const WRITERS = [0, 1, 2, 3];
const SCRIPT =
  "redis.call('INCR', KEYS[1]) redis.call('SETRANGE', KEYS[2], 0, ARGV[1]) return redis.call('HINCRBY', KEYS[3], 'n', 1)";

/** Raises two counters together until the connection is lost, and returns the last value acknowledged. */
async function write(client, id, start, random) {
  let acknowledged = start;
  try {
    for (;;) {
      const [counter, filler, hash] = [`counter:${id}`, `key:${random.below(5000)}`, `hash:${id}`];
      const text = 'x'.repeat(random.below(10) === 0 ? 20_000 : 10);
      const transaction = [
        ['MULTI'],
        ['INCR', counter],
        ['SET', filler, text],
        ['HINCRBY', hash, 'n', 1],
        ['EXEC'],
      ];
      const commands = id % 2 === 0 ? transaction : [['EVAL', SCRIPT, 3, counter, filler, hash, text]];
      await Promise.all(commands.map((command) => client.send(command)));
      acknowledged++;
    }
  } catch (error) {
    expect(error.name).not.toBe('ServerError');
    return acknowledged;
  }
}

async function saveAndRewrite(client, random) {
  for (;;) {
    const error = await client
      .call(random.below(3) === 0 ? 'BGSAVE' : 'BGREWRITEAOF')
      .catch((thrown) => thrown);
    if (error instanceof Error && error.name !== 'ServerError') return;
    await sleep(random.below(30));
  }
}

async function countersOf(call) {
  const counters = [];
  for (const id of WRITERS) {
    counters.push(Number(await call('GET', `counter:${id}`)));
    expect(Number(await call('HGET', `hash:${id}`, 'n')), 'the halves of a transaction').toBe(counters[id]);
  }
  return counters;
}

test('SIGKILL loses no acknowledged write and splits no transaction', {
  timeout: 60_000 + KILLS * 10_000,
}, async () => {
  const random = new Random(SEED);
  const dir = newFolder();
  let acknowledged = WRITERS.map(() => 0);
  for (let kill = 0; ; kill++) {
    const { child, exited, open } = await launch(dir, [
      '--appendfsync',
      ['everysec', 'always', 'no'][kill % 3],
    ]);
    const [admin, ...clients] = await Promise.all([open(), ...WRITERS.map(open)]);
    const counters = await countersOf((...command) => admin.send(command));
    // The one command that was in flight may have been kept too.
    for (const id of WRITERS) expect([0, 1], `after kill ${kill}`).toContain(counters[id] - acknowledged[id]);
    if (kill === KILLS) break;
    if (kill === 0) await admin.call('DEBUG', 'POPULATE', 5000);
    const writing = WRITERS.map((id) =>
      write(clients[id], id, counters[id], new Random(random.below(2 ** 30))),
    );
    const saving = saveAndRewrite(admin, new Random(random.below(2 ** 30)));
    await sleep(20 + random.below(300));
    child.kill('SIGKILL');
    [acknowledged] = await Promise.all([Promise.all(writing), saving, exited]);
  }
  expect(Math.min(...acknowledged)).toBeGreaterThan(0);
});

test.for(['SIGTERM', 'SIGINT', 'SHUTDOWN'])('%s saves and exits with 0', async (how) => {
  const dir = newFolder();
  const { child, exited, open } = await launch(dir);
  const client = await open();
  await client.call('SET', 'k', 'v');
  await client.call('CONFIG', 'SET', 'rdb-key-save-delay', 100_000_000);
  await client.call('BGSAVE');
  if (how === 'SHUTDOWN') await expect(client.call(how)).rejects.toThrow();
  else child.kill(how);
  expect((await exited).code).toBe(0);
  expect(readdirSync(dir)).toEqual(['appendonlydir', 'dump.rdb']);
  expect((await serve(crashCopy(dir), { appendonly: false })).call('GET k')).toBe('v');
});

test('a second process on the same files exits with one line', async () => {
  const { dir } = await serve(newFolder());
  await expect(launch(dir)).rejects.toThrow(/^russet-server: Another server is using .*\n$/);
});
