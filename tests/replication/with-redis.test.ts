import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { planRound } from '../differential/harness/round';
import { RawConnection, REDIS_7_SERVER, REDIS_SERVER } from '../support';
import { cable, caughtUp, follow, HOST, type Node, open, redis, russet, shows } from './nodes';

/** With Redis first, seed 13 of `stream` leaves any replica, Redis too, with an entry that its primary lacks. */
const ROUNDS = Number(process.env.REPLICATION_ROUNDS ?? 4);
const GROUPS =
  'string bitmap hyperloglog list sort hash hash-expiry set sorted-set geo stream stream-groups array generic scripting transactions';

function fieldsOf(list) {
  return Object.fromEntries(list.flatMap((name, i) => (i % 2 ? [] : [[name, list[i + 1]]])));
}

/** XINFO STREAM FULL, less what is each server's own: the layout, counters, and when consumers were seen. */
function streamState(reply) {
  const stream = fieldsOf(reply);
  const groups = stream.groups.map(fieldsOf).map((group) => ({
    name: group.name,
    lastId: group['last-delivered-id'],
    // Replaying XGROUP SETID caps this count, between two Redis servers too.
    read: Math.min(Number(group['entries-read'] ?? -1), Number(stream['entries-added'])),
    pending: group.pending,
    consumers: group.consumers.map((consumer) => fieldsOf(consumer).name),
  }));
  const shared = Object.entries(stream).filter(([name]) => !/^(radix-tree|iids)-/.test(name));
  return { ...Object.fromEntries(shared), groups };
}

/**
 * Redis tells no replica that a pending entry was read again, that XDELEX dropped the pending ID of a
 * deleted entry, or that there is a consumer which has claimed nothing.
 */
function asRedisReplicates(stream) {
  const exists = ([id]) => stream.entries.some(([other]) => other === id);
  const groups = stream.groups.map(({ name, lastId, read, pending }) => {
    return { name, lastId, read, owners: pending.filter(exists).map(([id, consumer]) => [id, consumer]) };
  });
  return { ...stream, groups };
}

function withoutUnreplicated(all) {
  const relax = (held) => (held.stream ? { ...held, stream: asRedisReplicates(held.stream) } : held);
  return Object.fromEntries(Object.entries(all).map(([name, held]) => [name, relax(held)]));
}

/** Every key's digest, and what that leaves out. */
async function contents({ call }: Node) {
  const all = {
    functions: (await call('FUNCTION', 'LIST', 'WITHCODE')).map((library) => library.at(-1)).sort(),
  };
  const filled = (await call('INFO', 'keyspace')).match(/(?<=^db)\d+/gm) ?? [];
  for (const db of filled) {
    await call('SELECT', db);
    for (const name of await call('KEYS', '*')) {
      const key = Buffer.from(name, 'latin1');
      const type = await call('TYPE', key);
      const held = {
        type,
        // Redis would digest each hole of an array.
        digest: await (type === 'array'
          ? call('ARSCAN', key, 0, '18446744073709551614')
          : call('DEBUG', 'DIGEST-VALUE', key)),
        deadline: await call('PEXPIRETIME', key),
      };
      if (type === 'stream')
        held.stream = streamState(await call('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0));
      if (type === 'array') held.next = await call('ARNEXT', key);
      if (type === 'zset') held.members = await call('ZRANGE', key, 0, -1, 'WITHSCORES');
      if (type === 'hash') {
        const fields = (await call('HKEYS', key)).sort().map((field) => Buffer.from(field, 'latin1'));
        held.fields = await call('HPEXPIRETIME', key, 'FIELDS', fields.length, ...fields);
      }
      all[`${db} ${name}`] = held;
    }
  }
  await call('SELECT', 0);
  return all;
}

/** Plays the differential tests' random rounds on the first server, and compares all after each. */
async function playThroughChain(first: Node, second: Node, third: Node, replicated = (all) => all) {
  const links = [await cable(first), await cable(second)];
  await follow(second, links[0]);
  await follow(third, links[1]);
  const writer = await RawConnection.open(first.port);
  onTestFinished(() => writer.close());
  let round = 0;
  for (const group of GROUPS.split(' ')) {
    const generator = (await import(`../differential/generators/${group}.ts`)).default;
    for (let seed = 0; seed < ROUNDS; seed++, round++) {
      if (round % 16 === 1) links[1].cutAfter(100 + round);
      if (round % 8 === 0) links[0].cutAfter(500 + round);
      if (round === 10) {
        await first.call('DEBUG', 'CHANGE-REPL-ID');
        links[0].cut();
      }
      // Settings are not replicated, and those of streams decide what a trim removes.
      const steps = planRound(generator, seed).map(({ command }) => command);
      for (const command of steps.filter(([name]) => name === 'CONFIG'))
        await Promise.all([second.call(...command), third.call(...command)]);
      writer.send([...steps, ['RESET'], ['ECHO', 'the end']]);
      while (!(await writer.next()).raw.endsWith('the end\r\n'));
      await caughtUp(first, second, third);
      // A short time to live can end between the readings.
      await vi.waitFor(async () => {
        const [original, copy, copyOfCopy] = await Promise.all([first, second, third].map(contents));
        expect(replicated(copy), `${group}, seed ${seed}`).toEqual(replicated(original));
        expect(copyOfCopy, `${group}, seed ${seed}`).toEqual(copy);
      }, 5000);
    }
  }
  for (const replica of [second, third]) await shows(replica, { unexpected_error_replies: '0' });
  // Redis cannot resume after a cut that falls in its FLUSHALL, so only a quiet link is sure to.
  for (const [i, primary] of [first, second].entries()) {
    const resumed = Number((await primary.info()).sync_partial_ok);
    links[i].cut();
    await shows(primary, { sync_partial_ok: `${resumed + 1}` });
    await caughtUp(first, second, third);
  }
}

/** The steps of docs/scaling.md, with a client writing throughout. */
async function handOver(from: Node, to: Node) {
  const writer = await open(from.port);
  let acknowledged = 0;
  const writing = (async () => {
    let reply = await writer.call('INCR', 'n');
    for (; typeof reply === 'number'; reply = await writer.call('INCR', 'n')) acknowledged = reply;
    return reply;
  })();
  await follow(to, from);
  await from.call('CLIENT', 'PAUSE', 30_000, 'WRITE');
  await caughtUp(from, to);
  await to.call('REPLICAOF', 'NO', 'ONE');
  await from.call('REPLICAOF', HOST, to.port);
  await from.call('CLIENT', 'UNPAUSE');
  expect(await writing).toMatch(/^-READONLY/);
  expect(await to.call('INCR', 'n')).toBe(acknowledged + 1);
  await caughtUp(to, from);
  expect(await from.call('GET', 'n')).toBe(`${acknowledged + 1}`);
  await shows(to, { sync_partial_ok: '1' });
}

describe.skipIf(!REDIS_SERVER)('with Redis 8.8', { timeout: 120_000 + ROUNDS * 10_000 }, () => {
  test('Redis -> Russet -> Redis stay identical', async () => {
    await playThroughChain(...(await Promise.all([redis(), russet(), redis()])), withoutUnreplicated);
  });

  test('Russet -> Russet -> Redis stay identical', async () => {
    await playThroughChain(...(await Promise.all([russet(), russet(), redis()])));
  });

  test('a snapshot that Redis wrote to disk first is loaded', async () => {
    const [primary, replica] = await Promise.all([redis(['--repl-diskless-sync', 'no']), russet()]);
    await primary.call('DEBUG', 'POPULATE', 1000);
    await follow(replica, primary);
    expect(await replica.call('DEBUG', 'DIGEST')).toBe(await primary.call('DEBUG', 'DIGEST'));
  });

  test('a hand-over to Redis loses no write', async () => handOver(await russet(), await redis()));

  test('a hand-over from Redis loses no write', async () => handOver(await redis(), await russet()));

  test('MIGRATE moves a key there and back', async () => {
    const [here, there] = await Promise.all([russet(), redis()]);
    await here.call('ZADD', 'key', 1.5, 'member');
    expect(await here.call('MIGRATE', HOST, there.port, 'key', 0, 20_000)).toBe('OK');
    expect(await there.call('MIGRATE', HOST, here.port, 'key', 0, 20_000)).toBe('OK');
    expect(await here.call('ZSCORE', 'key', 'member')).toBe('1.5');
  });
});

test.skipIf(!REDIS_7_SERVER)('Redis 7.0 follows with rdb-version 10', async () => {
  const [primary, replica] = await Promise.all([russet({ 'rdb-version': 10 }), redis([], REDIS_7_SERVER)]);
  const writes = `SET @s 1 EX 1000|INCRBYFLOAT @s 0.1|RPUSH @l a b|SADD @set a b c|SPOP @set|ZADD @z 1.5 a|HSET @h a 1
    |HINCRBYFLOAT @h a 0.5|XADD @x * a 1|XGROUP CREATE @x g 0|XREADGROUP GROUP g c STREAMS @x >|PFADD @p a`;
  const write = (prefix) =>
    Promise.all(
      writes.split('|').map((line) => primary.call(...line.trim().replaceAll('@', prefix).split(' '))),
    );
  await write('saved:');
  await follow(replica, primary);
  await write('streamed:');
  await caughtUp(primary, replica);
  expect(await replica.call('DEBUG', 'DIGEST')).toBe(await primary.call('DEBUG', 'DIGEST'));
  await shows(replica, { unexpected_error_replies: '0', db0: expect.stringMatching(/^keys=14,/) });
});
