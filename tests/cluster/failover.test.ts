import { startServer } from '@russet/server';
import { expect, test } from 'vitest';
import { blockedClients, moved, twoShards, wire } from './support';

const LIBRARY =
  "#!lua name=lib\nredis.register_function('get', function(keys) return redis.call('get', keys[1]) end)";

const roleOf = ({ engine }) => engine.call('ROLE')[0];

function read({ engine }, key) {
  using connection = engine.connect();
  connection.call('READONLY');
  return connection.call('GET', key);
}

test('the replica takes over with writes that it had not been sent, and the others resume from it', async () => {
  const cluster = await twoShards({ replicas: 2 });
  const [old] = cluster.nodes;
  const [sibling, heir] = cluster.replicasOf('b');
  const sha = old.engine.call('SCRIPT', 'LOAD', 'return 1');
  old.engine.call('FUNCTION', 'LOAD', LIBRARY);
  old.engine.call('SET', '{b}large', 'x'.repeat(300_000));
  old.engine.call('SET', 'b', 'last');
  expect(read(heir, 'b')).toBeNull();
  expect(await cluster.failover(heir)).toBe(heir);
  expect([old, sibling, heir].map(roleOf)).toEqual(['slave', 'slave', 'master']);
  expect(heir.engine.call('FCALL', 'get', 1, 'b')).toBe('last');
  expect(() => heir.engine.call('EVALSHA', sha, 0)).toThrow('NOSCRIPT');
  expect(heir.engine.call('INFO', 'stats')).toMatch(/sync_full:0\s+sync_partial_ok:2/);
  expect(await (await wire(old)).say('SET b 1')).toBe(moved(3300, heir));
  expect(await (await wire(heir)).say('SET b new', 'WAIT 2 0')).toBe('+OK | :2');
  expect([old, sibling].map((node) => read(node, 'b'))).toEqual(['new', 'new']);
});

test('a replica that cannot resume is given everything', async () => {
  const cluster = await twoShards({ replicas: 2, config: { 'enable-debug-command': 'yes' } });
  const [old] = cluster.nodes;
  old.engine.call('DEBUG', 'CHANGE-REPL-ID');
  old.engine.call('FUNCTION', 'LOAD', LIBRARY);
  old.engine.call('SET', 'b', 'last');
  const heir = await cluster.failover('b');
  expect(heir.engine.call('FCALL', 'get', 1, 'b')).toBe('last');
  expect(cluster.replicasOf('b').map((node) => read(node, 'b'))).toEqual(['last', 'last']);
});

test.for([false, true])(
  'a closed primary is replaced and loses nothing; its replica cut off: %s',
  async (isCutOff) => {
    const cluster = await twoShards({ replicas: 1, config: { 'enable-debug-command': 'yes' } });
    const [old, other] = cluster.nodes;
    if (isCutOff) old.engine.call('DEBUG', 'CHANGE-REPL-ID');
    old.engine.call('SET', 'b', 'last');
    await old.close();
    expect(other.engine.call('CLUSTER', 'NODES')).toMatch(/master,fail - .* disconnected 0-8191\n/);
    expect(other.engine.call('CLUSTER', 'INFO')).toMatch('cluster_slots_fail:8192');
    const heir = await cluster.failover(old);
    expect(heir.engine.call('GET', 'b')).toBe('last');
    expect(
      other.engine
        .call('CLUSTER', 'SLOTS')[0]
        .slice(2)
        .map(([, port]) => port),
    ).toEqual([heir.port]);
    await expect(cluster.failover('b')).rejects.toThrow('no open replica');
    await expect(cluster.failover(old)).rejects.toThrow('has been closed');
  },
);

test("a replica does not follow the next server on its closed primary's port", async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [old, , replica] = cluster.nodes;
  old.engine.call('SET', 'b', 'kept');
  await cluster.replicated();
  await old.close();
  await using stranger = await startServer({ port: old.port });
  await new Promise((resolve) => setTimeout(resolve, 300));
  expect(stranger.engine.call('INFO', 'stats')).toMatch('total_connections_received:0');
  expect(replica.engine.call('INFO', 'replication')).toMatch('master_link_status:down');
  expect(read(replica, 'b')).toBe('kept');
});

test('a failover loses nothing of a stream that is partly applied', async () => {
  const cluster = await twoShards({ shards: 1, replicas: 1 });
  const piece = 'x'.repeat(100_000);
  for (let turns = 0; turns < 6; turns++) {
    using connection = cluster.primaries[0].engine.connect();
    connection.call('MULTI');
    for (let i = 0; i < 8; i++) connection.call('APPEND', 'b', piece);
    connection.call('EXEC');
    for (let i = 0; i < turns; i++) await new Promise(setImmediate);
    const { engine } = await cluster.failover('b');
    expect(engine.call('STRLEN', 'b')).toBe((turns + 1) * 8 * piece.length);
  }
});

test('blocked clients and shard subscribers are let go, and other subscribers stay', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [old, other, heir] = cluster.nodes;
  const [popper, subscriber, ...shardSubscribers] = await Promise.all([old, old, old, heir].map(wire));
  popper.send('BLPOP b 0');
  await subscriber.say('SUBSCRIBE news');
  for (const { say } of shardSubscribers) await say('SSUBSCRIBE b');
  await expect.poll(() => blockedClients(old)).toBe(1);
  await cluster.failover('b');
  expect(await popper.next()).toMatch('-UNBLOCKED');
  await expect(popper.next()).rejects.toThrow('closed');
  for (const { next } of shardSubscribers) expect(await next()).toBe('*3 $12 sunsubscribe $1 b :0');
  other.engine.call('PUBLISH', 'news', 'x');
  expect(await subscriber.next()).toBe('*3 $7 message $4 news $1 x');
});

test('CLUSTER FAILOVER promotes the replica that it is sent to', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [first, , second] = cluster.nodes;
  expect(await (await wire(second)).say('CLUSTER FAILOVER')).toBe('+OK');
  await expect.poll(() => cluster.primaryOf('b') === second).toBe(true);
  await second.close();
  const { say } = await wire(first);
  expect(await say('CLUSTER FAILOVER')).toMatch('please use CLUSTER FAILOVER FORCE');
  expect(await say('CLUSTER FAILOVER FORCE')).toBe('+OK');
  await expect.poll(() => roleOf(first)).toBe('master');
});

test('failovers in a row need not wait for each other', async () => {
  const cluster = await twoShards({ replicas: 2 });
  const failovers = Array.from({ length: 7 }, () => {
    cluster.primaryOf('b').engine.call('INCR', 'b');
    return cluster.failover('b');
  });
  await Promise.all(failovers);
  expect([cluster.primaryOf('b'), ...cluster.replicasOf('b')].map((node) => read(node, 'b'))).toEqual([
    '7',
    '7',
    '7',
  ]);
});
