// What the differential test cannot see: time, waiting clients, events and the write feed.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, EventClass, FeedTarget, Session } from '@russet/keyspace/host';
import { startServer } from '@russet/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import entries from './differential/generators/stream';
import groups from './differential/generators/stream-groups';
import { toTree } from './differential/harness/comparisons';
import { planRound } from './differential/harness/round';
import { RawConnection, REDIS_SERVER, startRedis } from './support';

async function connect(port) {
  const connection = await RawConnection.open(port);
  onTestFinished(() => connection.close());
  return connection;
}

/** The scalars of the next reply, separated by spaces. */
async function nextWords(connection) {
  const leaves = [toTree((await connection.next()).frame)].flat(9) as string[];
  return leaves.flatMap((leaf) => (leaf === 'array' ? [] : leaf.replace(/^\w+ /, ''))).join(' ');
}

async function setUp(...script: string[]) {
  const server = await startServer();
  onTestFinished(() => server.close());
  const { core, clock } = server.engine;
  const connection = await connect(server.port);
  const call = (line) => {
    connection.send([line.split(' ')]);
    return nextWords(connection);
  };
  const block = async (line) => {
    const waiting = await connect(server.port);
    const waiters = () => [...core.clients.values()].filter((client) => client.waiter).length;
    const before = waiters();
    waiting.send([line.split(' ')]);
    await vi.waitFor(() => expect(waiters()).toBe(before + 1), { timeout: 20_000, interval: 2 });
    return () => nextWords(waiting);
  };
  clock.freeze(1000);
  for (const line of script) await call(line);
  return { core, clock, connection, call, block };
}

describe('blocking reads', () => {
  test('$ means the last ID when the wait began', async () => {
    const { call, block } = await setUp('XADD s 1 a 1');
    const [first, second] = [
      await block('XREAD BLOCK 0 STREAMS t s $ $'),
      await block('XREAD BLOCK 0 STREAMS s 2'),
    ];
    await call('XADD s 2 a 2');
    await call('XADD s 3 a 3');
    expect([await first(), await second()]).toEqual(['s 2-0 a 2', 's 3-0 a 3']);
  });

  test('each entry goes to one waiting consumer, and losing the group ends the wait', async () => {
    const { call, block } = await setUp('XGROUP CREATE s g $ MKSTREAM');
    const ann = await block('XREADGROUP GROUP g ann BLOCK 0 STREAMS s >');
    const bob = await block('XREADGROUP GROUP g bob BLOCK 0 STREAMS s >');
    await call('XADD s * a 1');
    await call('XGROUP DESTROY s g');
    expect([await ann(), await bob()]).toEqual(['s 1000-0 a 1', expect.stringContaining('NOGROUP')]);
  });

  test('CLAIM wakes when an entry has been idle for long enough, or is released', async () => {
    const { call, block, clock } = await setUp(
      'XADD s 1 a 1',
      'XGROUP CREATE s g 0',
      'XREADGROUP GROUP g ann STREAMS s >',
    );
    const impatient = await block('XREADGROUP GROUP g bob BLOCK 499 CLAIM 500 STREAMS s >');
    const patient = await block('XREADGROUP GROUP g cy BLOCK 0 CLAIM 500 STREAMS s >');
    clock.advance(499);
    expect(await impatient()).toBe('null');
    clock.advance(1);
    expect(await patient()).toBe('s 1-0 a 1 500 1');
    const last = await block('XREADGROUP GROUP g di BLOCK 0 CLAIM 500 STREAMS s >');
    await call('XNACK s g FAIL IDS 1 1');
    expect(await last()).toBe('s 1-0 a 1 1500 2');
  });
});

test('idle times follow the clock', async () => {
  const { call, clock } = await setUp(
    'XADD s 1 a 1',
    'XGROUP CREATE s g 0',
    'XREADGROUP GROUP g ann STREAMS s >',
  );
  clock.advance(70);
  expect(await call('XCLAIM s g bob 71 1 JUSTID')).toBe('');
  expect(await call('XCLAIM s g bob 70 1 IDLE 30 JUSTID')).toBe('1-0');
  clock.advance(5);
  expect(await call('XPENDING s g IDLE 35 - + 9')).toBe('1-0 bob 35 1');
  expect(await call('XINFO CONSUMERS s g')).toBe(
    'name ann pending 0 idle 75 inactive 75 name bob pending 1 idle 5 inactive 5',
  );
});

test('an idempotency key lasts for the duration', async () => {
  const { call, clock } = await setUp('XADD s IDMP p k * a 1');
  clock.advance(99_999);
  expect(await call('XADD s IDMP p k * a 2')).toBe('1000-0');
  clock.advance(1);
  expect(await call('XADD s IDMP p k * a 3')).toBe('101000-0');
});

test('keyspace events', async () => {
  const { core, call } = await setUp();
  const events: string[] = [];
  core.demands.set(events, { wantedEvents: EventClass.Stream });
  core.hooks.keyEvent.listen((_db, _key, event) => events.push(event));
  for (const [line, expected] of [
    ['XGROUP CREATE s g 0 MKSTREAM', 'xgroup-create'],
    ['XADD s 1 a 1', 'xadd'],
    ['XADD s MAXLEN 1 2 a 1', 'xadd xtrim'],
    ['XREADGROUP GROUP g ann STREAMS s >', 'xgroup-createconsumer'],
    ['XAUTOCLAIM s g bob 0 -', 'xgroup-createconsumer'],
    ['XGROUP CREATECONSUMER s g bob', ''],
    ['XACKDEL s g IDS 1 2', 'xdel'],
    ['XTRIM s MAXLEN 0', ''],
    ['XSETID s 9', 'xsetid'],
    ['XGROUP SETID s g $', 'xgroup-setid'],
    ['XGROUP DELCONSUMER s g ann', 'xgroup-delconsumer'],
    ['XGROUP DESTROY s g', 'xgroup-destroy'],
  ]) {
    await call(line);
    expect(events.splice(0).join(' '), line).toBe(expected);
  }
});

describe('replaying the write feed gives the same streams', () => {
  const KEYS = ['stream:0', 'stream:1', 'future:0', 'edge:0', 'copy:0'];

  /** All but when consumers were seen, which the feed does not carry, and the tree, which follows settings. */
  async function contents(connection) {
    connection.send(KEYS.map((key) => ['XINFO', 'STREAM', key, 'FULL', 'COUNT', 0]));
    const texts: string[] = [];
    for (const _ of KEYS)
      texts.push((await nextWords(connection)).replace(/(-time|radix-tree-\w+) \S+/g, ''));
    return texts;
  }

  /** Runs random rounds, and yields the feed of each and what it left. */
  async function* rounds(count) {
    const { core, clock, connection } = await setUp();
    const units: Uint8Array[] = [];
    const subscription = core.feed.subscribe(
      FeedTarget.Aof,
      (unit) => units.push(unit.toBytes()),
      expect.fail,
    );
    clock.set(Date.now());
    clock.resume();
    for (let seed = 0; seed < count; seed++) {
      const commands = planRound([entries, groups, groups][seed % 3], seed * 2)
        .map(({ command }) => command)
        .filter((command) => !command[2]?.startsWith('stream-idmp'));
      subscription.reselect();
      connection.send(commands);
      for (const _ of commands) await connection.next();
      core.check();
      yield { seed, feed: Buffer.concat(units.splice(0)), expected: await contents(connection) };
    }
  }

  test('in Russet', async () => {
    const { core, clock, connection } = await setUp();
    const session = new Session(new Client(core, 'aof'));
    for await (const { seed, feed, expected } of rounds(30)) {
      clock.set(Date.now());
      session.receive(new Uint8Array(feed), 0, feed.length);
      while (session.run());
      expect(await contents(connection), `seed ${seed}`).toEqual(expected);
    }
  });

  test.skipIf(!REDIS_SERVER)('in Redis', async () => {
    const redis = await startRedis(['--appendonly', 'yes']);
    onTestFinished(redis.close);
    const connection = await connect(redis.port);
    for await (const { seed, feed, expected } of rounds(Number(process.env.DIFFERENTIAL_ROUNDS ?? 60))) {
      writeFileSync(join(redis.dir, 'appendonlydir/appendonly.aof.1.incr.aof'), feed);
      expect(await connection.call('DEBUG', 'LOADAOF')).toBe('+OK\r\n');
      expect(await contents(connection), `seed ${seed}`).toEqual(expected);
    }
  });
});
