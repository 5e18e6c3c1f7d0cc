import { expect, test } from 'vitest';
import { ask, blockedClients, moved, twoShards, wire } from './support';

const EVERY_TYPE = [
  'SET {b}string text PX 90000',
  'RPUSH {b}list 1 2 three',
  'SADD {b}set 1 2 3',
  'ZADD {b}zset 1.5 a 2 b',
  'HSET {b}hash lasting 1 fading 2',
  'HPEXPIRE {b}hash 30000 FIELDS 1 fading',
  'PFADD {b}sketch a b',
  'XADD {b}stream 1-1 f v',
  'XADD {b}stream 2-1 f v',
  'XGROUP CREATE {b}stream group 0',
  'XREADGROUP GROUP group ann COUNT 1 STREAMS {b}stream >',
].map((line) => line.split(' '));

function contentsOf({ engine }) {
  using connection = engine.connect();
  connection.call('READONLY');
  const keys = connection.call('KEYS', '{b}*').sort();
  return keys.map((key) => [key, connection.call('PEXPIRETIME', key), connection.callBytes('DUMP', key)]);
}

test('every type moves whole, with its deadlines and groups, and reaches the replicas', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [from, to, oldReplica, newReplica] = cluster.nodes;
  cluster.clock.freeze();
  for (const command of [...EVERY_TYPE, ['SET', 'c', 'stays']]) from.engine.call(...command);
  const before = contentsOf(from);
  expect(before).toHaveLength(7);
  await cluster.moveSlot('b');
  expect([to, newReplica].map(contentsOf)).toEqual([before, before]);
  expect([from, oldReplica].map(({ engine }) => engine.call('KEYS', '*'))).toEqual([['c'], ['c']]);
  expect(cluster.primaryOf('b')).toBe(to);
  expect(to.engine.call('XPENDING', '{b}stream', 'group')).toEqual([1, '1-1', '1-1', [['ann', '1']]]);
  cluster.clock.advance(100_000);
  expect([to.engine.call('DBSIZE'), to.engine.call('HLEN', '{b}hash')]).toEqual([6, 1]);
});

test("an extension's commands are routed, and its values move", async () => {
  const TALLY = {
    name: 'tally-RUS',
    version: 0,
    save: (tally, output) => output.unsigned(tally.count),
    load: (input) => ({ count: Number(input.unsigned()) }),
    memory: () => 16,
  };
  const add = {
    name: 'tally.add',
    arity: 2,
    flags: 'write',
    keys: [{ first: 1 }],
    summary: 'Adds one.',
    run(call, [, key]) {
      const tally = call.write(key, TALLY) ?? call.store(key, TALLY, { count: 0 });
      call.reply.integer(++tally.count);
    },
  };
  const cluster = await twoShards({
    replicas: 1,
    extensions: [{ name: 'tally', commands: [add], types: [TALLY] }],
  });
  const [{ engine }] = cluster.nodes;
  engine.call('TALLY.ADD', 'b');
  await cluster.moveSlot('b');
  expect(() => engine.call('TALLY.ADD', 'b')).toThrow('MOVED 3300');
  expect((await cluster.failover('b')).engine.call('TALLY.ADD', 'b')).toBe(2);
});

test('a move is refused by no limit, and one that cannot be made changes nothing', async () => {
  const cluster = await twoShards();
  const [from, to] = cluster.nodes;
  for (const command of EVERY_TYPE) from.engine.call(...command);
  from.engine.call('CONFIG', 'SET', 'rdb-version', 10);
  await expect(cluster.moveSlot('b')).rejects.toThrow('The keys could not be moved');
  expect([cluster.primaryOf('b'), from.engine.call('DBSIZE'), to.engine.call('DBSIZE')]).toEqual([
    from,
    7,
    0,
  ]);
  from.engine.call('CONFIG', 'SET', 'rdb-version', 14);
  to.engine.call('CONFIG', 'SET', 'maxmemory', 1);
  await cluster.moveSlot('b');
  expect(to.engine.call('DBSIZE')).toBe(7);
});

test('clients that wait on the slot are sent on', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [from, to, replica] = cluster.nodes;
  from.engine.call('XGROUP', 'CREATE', '{b}stream', 'group', '$', 'MKSTREAM');
  const [popper, reader, bystander, subscriber, farReader, farSubscriber] = await Promise.all(
    [from, from, from, from, replica, replica].map(wire),
  );
  popper.send('BLPOP {b}list 0');
  reader.send('XREADGROUP GROUP group ann BLOCK 0 STREAMS {b}stream >');
  bystander.send('BLPOP c 0');
  await subscriber.say('SSUBSCRIBE c', 'SSUBSCRIBE b');
  await farSubscriber.say('SSUBSCRIBE b');
  await farReader.say('READONLY');
  farReader.send('XREAD BLOCK 0 STREAMS {b}stream $');
  await expect.poll(() => [from, replica].map(blockedClients)).toEqual([3, 1]);

  const move = await cluster.beginMove('b');
  expect(await reader.next()).toBe(ask(3300, to));
  expect([from, replica].map(blockedClients)).toEqual([2, 1]);
  await move.finish();
  for (const client of [popper, farReader]) expect(await client.next()).toBe(moved(3300, to));
  expect(await subscriber.next()).toBe('*3 $12 sunsubscribe $1 b :1');
  expect(await farSubscriber.next()).toBe('*3 $12 sunsubscribe $1 b :0');
  expect(blockedClients(from)).toBe(1);
});

test('a transaction follows its slot, and a watch or a cache does not outlive the move', async () => {
  const cluster = await twoShards();
  const [from, to] = cluster.nodes;
  const [queuer, watcher, cacher] = await Promise.all([from, from, from].map(wire));
  await queuer.say('SET b 1', 'MULTI', 'INCR b');
  await watcher.say('WATCH b');
  await cacher.say('HELLO 3', 'CLIENT TRACKING ON', 'GET b');
  await cluster.moveSlot('b');
  expect(await queuer.say('EXEC')).toBe(moved(3300, to));
  expect(await cacher.next()).toBe('>2 $10 invalidate *1 $1 b');
  await cluster.moveSlot('b', { to: from });
  expect(await watcher.say('MULTI', 'INCR b', 'EXEC', 'GET b')).toBe('+OK | +QUEUED | *-1 | $1 1');
});

test('a move waits for a slow script', async () => {
  const cluster = await twoShards({ config: { 'busy-reply-threshold': 1 } });
  const [from, to] = cluster.nodes;
  const loop = `redis.call('incr', KEYS[1])
    local start = os.clock()
    while os.clock() - start < 0.05 do end
    redis.call('incr', KEYS[1])`;
  const running = from.engine.callAsync('EVAL', loop, 1, 'b');
  expect(() => from.engine.call('PING')).toThrow('BUSY');
  await cluster.moveSlot('b');
  await running;
  expect(to.engine.call('GET', 'b')).toBe('2');
});

test('a held move takes the chosen keys, and outlives failovers at both ends', async () => {
  const cluster = await twoShards({ replicas: 1 });
  cluster.nodes[0].engine.call('MSET', '{b}1', 1, '{b}2', 2, '{b}3', 3);
  const move = await cluster.beginMove(3300, { keys: ['{b}3', '{b}3', '{b}absent'] });
  const [from, to] = [await cluster.failover('b'), await cluster.failover('a')];
  expect(await (await wire(from)).say('GET {b}1', 'GET {b}3')).toBe(`$1 1 | ${ask(3300, to)}`);
  await expect(cluster.moveSlot('b')).rejects.toThrow('finish() it first');
  await Promise.all([move.finish(), move.finish()]);
  expect(to.engine.call('MGET', '{b}1', '{b}2', '{b}3')).toEqual(['1', '2', '3']);
});

test('a wrong move is refused', async () => {
  const [cluster, stranger] = [await twoShards(), await twoShards({ shards: 1 })];
  await expect(cluster.moveSlot(16384)).rejects.toThrow('from 0 to 16383');
  await expect(cluster.moveSlot(undefined)).rejects.toThrow('Expected a key');
  await expect(cluster.moveSlot('b', { to: cluster.nodes[0] })).rejects.toThrow('has slot 3300 already');
  await expect(cluster.moveSlot('b', { to: stranger.nodes[0] })).rejects.toThrow("this cluster's nodes");
  await expect(cluster.moveSlot('b', cluster.nodes[1])).rejects.toThrow('has no option');
  await expect(cluster.beginMove('b', { keys: ['a'] })).rejects.toThrow('is in slot 15495, not 3300');
  await expect(stranger.moveSlot('b')).rejects.toThrow('nowhere to move');
  await cluster.nodes[1].close();
  await expect(cluster.moveSlot('b')).rejects.toThrow('has been closed');
});
