import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Queue, QueueEvents, Worker } from 'bullmq';
import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { describe, expect, test } from 'vitest';
import { closing } from '../integration/support';
import { REDIS_CLI } from '../support';
import { blockedClients, HOST, twoShards } from './support';

function ioredis({ addresses }, options = {}) {
  const client = new Cluster(addresses, options);
  return closing(client, () => client.disconnect());
}

async function nodeRedis({ nodes }, options = {}) {
  const client = createCluster({ rootNodes: nodes.map(({ url }) => ({ url })), ...options });
  client.on('error', () => {});
  return closing(await client.connect(), () => client.destroy());
}

/** How often the nodes have answered with an error of this code. */
function errors({ nodes }, code) {
  const counts = nodes.map(({ engine }) =>
    new RegExp(`_${code}:count=(\\d+)`).exec(engine.call('INFO', 'errorstats')),
  );
  return counts.reduce((sum, match) => sum + Number(match?.[1] ?? 0), 0);
}

describe.for([
  ['ioredis', ioredis],
  ['node-redis', nodeRedis],
])('%s', ([, connect]) => {
  test('counts each increment once through moves and failovers', async () => {
    const cluster = await twoShards({ shards: 3, replicas: 1 });
    const client = await connect(cluster);
    const keys = ['{b}1', '{b}2', 'a'];
    const counts = keys.map(() => 0);
    let isRunning = true;
    const writers = Promise.all(
      keys.map(async (key, i) => {
        while (isRunning) expect(await client.incr(key)).toBe(++counts[i]);
      }),
    );
    const progress = () => {
      const before = [...counts];
      const hasAdvanced = () => counts.every((count, i) => count > before[i] + 5);
      return Promise.race([writers, expect.poll(hasAdvanced, { interval: 5 }).toBe(true)]);
    };
    await progress();
    await cluster.moveSlot('b');
    await progress();
    expect(errors(cluster, 'MOVED')).toBeGreaterThan(0);
    const move = await cluster.beginMove('b');
    await progress();
    expect(errors(cluster, 'ASK')).toBeGreaterThan(0);
    await move.finish();
    for (const key of ['b', 'a', 'b']) {
      await progress();
      await cluster.failover(key);
    }
    await progress();
    isRunning = false;
    await writers;
    expect(keys.map((key) => Number(cluster.primaryOf(key).engine.call('GET', key)))).toEqual(counts);
  });

  test('has a blocked pop follow its slot', async () => {
    const cluster = await twoShards();
    const client = await connect(cluster);
    const popping = client.blpop?.('b', 0) ?? client.blPop('b', 0).then(Object.values);
    await expect.poll(() => blockedClients(cluster.nodes[0])).toBe(1);
    await cluster.moveSlot('b');
    cluster.primaryOf('b').engine.call('RPUSH', 'b', 'job');
    expect(await popping).toEqual(['b', 'job']);
  });
});

test('ioredis tries again until a held move is finished', async () => {
  const cluster = await twoShards();
  const client = ioredis(cluster);
  await client.mset('{b}1', 1, '{b}2', 2);
  const move = await cluster.beginMove('b');
  const reading = client.mget('{b}1', '{b}2');
  await expect.poll(() => errors(cluster, 'TRYAGAIN')).toBeGreaterThan(0);
  await move.finish();
  expect(await reading).toEqual(['1', '2']);
});

test('ioredis reads from replicas, and finds the heir of a closed primary', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const client = ioredis(cluster, { scaleReads: 'slave' }).on('error', () => {});
  await client.set('b', 1);
  await cluster.replicated();
  expect(await client.get('b')).toBe('1');
  expect(cluster.replicasOf('b')[0].engine.call('INFO', 'commandstats')).toMatch('cmdstat_get:calls=1,');
  await cluster.primaryOf('b').close();
  const writing = client.incr('b');
  await cluster.failover('b');
  expect(await writing).toBe(2);
});

test("node-redis's shard subscription follows a move and a failover", async () => {
  const cluster = await twoShards({ replicas: 1 });
  const client = await nodeRedis(cluster);
  const heard = [];
  await client.sSubscribe('b', (message) => heard.push(message));
  for (const control of ['moveSlot', 'failover']) {
    await cluster[control]('b');
    await expect.poll(() => cluster.primaryOf('b').engine.call('SPUBLISH', 'b', control)).toBe(1);
    await expect.poll(() => heard).toContain(control);
  }
});

test('BullMQ runs each job once through moves and a failover', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const name = '{mail}';
  const options = { connection: ioredis(cluster), runRetryDelay: 20 };
  const done = [];
  const ignore = () => {};
  const queue = closing(new Queue(name, options));
  const events = closing(new QueueEvents(name, { ...options, lastEventId: '0' }).on('error', ignore));
  closing(new Worker(name, async ({ data }) => done.push(data), options).on('error', ignore));
  const completed = [];
  events.on('completed', ({ jobId }) => completed.push(jobId));
  const run = async (label) => {
    const { id } = await queue.add('send', label);
    await expect.poll(() => completed).toContain(id);
    await expect.poll(() => blockedClients(cluster.primaryOf(name))).toBe(2);
  };

  await run('first');
  await cluster.moveSlot(name);
  await run('moved');
  const move = await cluster.beginMove(name);
  const held = run('held');
  await expect.poll(() => errors(cluster, 'TRYAGAIN')).toBeGreaterThan(0);
  await move.finish();
  await held;
  await cluster.failover(name);
  await run('failed over');
  expect(done).toEqual(['first', 'moved', 'held', 'failed over']);
  expect(await queue.getJobCounts('completed', 'failed')).toEqual({ completed: 4, failed: 0 });
});

test.runIf(REDIS_CLI)('redis-cli follows redirections, and finds the cluster sound', async () => {
  const cluster = await twoShards({ shards: 3, replicas: 1 });
  const { port } = cluster.nodes[1];
  const cli = (line) =>
    promisify(execFile)(REDIS_CLI, line.split(' '))
      .catch((error) => error)
      .then(({ stdout }) => stdout);
  const check = () => cli(`--cluster check ${HOST}:${port}`);
  expect(await cli(`-c -p ${port} SET b 1`)).toBe('OK\n');
  const move = await cluster.beginMove('b');
  expect(await cli(`-c -p ${port} GET b`)).toBe('1\n');
  expect(await check()).toMatch('The following slots are open: 3300');
  await move.finish();
  await cluster.failover('b');
  const report = await check();
  expect(report).toMatch(/1 keys in 3 masters.*All nodes agree.*All 16384 slots covered/s);
  expect(report).not.toMatch(/WARNING|ERR/);
});
