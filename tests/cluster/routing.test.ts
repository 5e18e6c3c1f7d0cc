// The replies are those of a cluster of Redis 8.8 in the same states.

import { expect, test } from 'vitest';
import { ask, blockedClients, moved, twoShards, wire } from './support';

const TRYAGAIN = '-TRYAGAIN Multiple keys request during rehashing of slot';
const ABORTED = '-EXECABORT Transaction discarded because of previous errors.';
const NOT_LOCAL = '-ERR Script attempted to access a non local key in a cluster node';

const script = (code, ...keys) => ['EVAL', code, keys.length, ...keys];

test("another shard's keys are redirected", async () => {
  const { nodes } = await twoShards();
  const { say } = await wire(nodes[0]);
  const away = moved(15495, nodes[1]);
  for (const line of ['GET a', 'WATCH a', 'MOVE a 1', 'OBJECT ENCODING a', 'SPUBLISH a 1', 'SSUBSCRIBE a'])
    expect(await say(line)).toBe(away);
  expect(await say('MGET a b')).toMatch('-CROSSSLOT');
  expect(await say('SUNSUBSCRIBE a')).toBe('*3 $12 sunsubscribe $1 a :0');
  expect(await say('MULTI', 'SET b 1', 'GET a', 'EXEC')).toBe(`+OK | +QUEUED | ${away} | ${ABORTED}`);
  expect(await say(script("return redis.pcall('get', 'a')"))).toBe(NOT_LOCAL);
  expect(await say(script("redis.call('set', 'b', 1) return redis.pcall('set', 'a', 1)"))).toBe(NOT_LOCAL);
  expect(() => nodes[0].engine.call('SET', 'a', 1)).toThrow(away.slice(1));
});

test('a replica serves reads after READONLY', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [primary, other, replica] = cluster.nodes;
  primary.engine.call('SET', 'b', 1);
  await cluster.replicated();
  const { say } = await wire(replica);
  const away = moved(3300, primary);
  expect(await say('GET b', 'DBSIZE', 'SPUBLISH b 1')).toBe(`${away} | :1 | :0`);
  expect(await say('FLUSHALL')).toMatch('-READONLY');
  expect(await say('READONLY', 'GET b', 'SET b 2', 'GET a')).toBe(
    `+OK | $1 1 | ${away} | ${moved(15495, other)}`,
  );
  expect(await say('CLIENT INFO')).toMatch(' flags=r ');
  expect(await say('MULTI', 'GET b', 'EXEC')).toBe('+OK | +QUEUED | *1 $1 1');
  expect(await say(script("return redis.call('get', 'b')", 'b'))).toBe('$1 1');
  expect(await say(script("return redis.call('set', 'b', 2)", 'b'))).toMatch('-READONLY');
  expect(await say(script('#!lua\nreturn 1', 'b'))).toBe(away);
  expect(await say(script('#!lua flags=no-writes\nreturn 1', 'b'))).toBe(':1');
  expect(await say('READWRITE', 'GET b')).toBe(`+OK | ${away}`);
  expect(await say('READONLY', 'RESET', 'GET b')).toBe(`+OK | +RESET | ${away}`);
});

test('a message reaches every node once, and a shard message every node of its shard', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const [primary, other, replica] = cluster.nodes;
  const listeners = await Promise.all(cluster.nodes.map(wire));
  for (const { say } of listeners) await say('SUBSCRIBE news');
  for (const i of [0, 2]) await listeners[i].say('SSUBSCRIBE b');
  for (const [i, node] of [primary, other, replica].entries())
    expect(node.engine.call('PUBLISH', 'news', i)).toBe(1);
  for (const [i, node] of [primary, replica].entries()) expect(node.engine.call('SPUBLISH', 'b', i)).toBe(1);
  await cluster.replicated();
  for (const [i, { next, say }] of listeners.entries()) {
    for (const text of [0, 1, 2]) expect(await next()).toBe(`*3 $7 message $4 news $1 ${text}`);
    for (const text of i % 2 === 0 ? [0, 1] : []) expect(await next()).toBe(`*3 $8 smessage $1 b $1 ${text}`);
    expect(await say('PING')).toMatch('pong');
  }
});

async function heldHalfway() {
  const cluster = await twoShards();
  const [from, to] = cluster.nodes;
  from.engine.call('MSET', '{b}1', 1, '{b}2', 2);
  const move = await cluster.beginMove('b');
  return { cluster, move, from, to, source: await wire(from), target: await wire(to) };
}

test('while a slot is held, its owner serves only the keys that it still has', async () => {
  const { from, to, source } = await heldHalfway();
  const { say } = source;
  expect(await say('GET {b}2', 'SPUBLISH {b}news x')).toBe('$1 2 | :0');
  for (const line of ['GET {b}1', 'SET {b}new 1', 'MGET {b}1 {b}3', 'BLPOP {b}list 1', 'WATCH {b}1'])
    expect(await say(line)).toBe(ask(3300, to));
  expect(await say('MGET {b}1 {b}2')).toBe(TRYAGAIN);
  expect(await say(`MIGRATE 127.0.0.1 ${to.port} {b}9 0 1000`)).toBe('+NOKEY');
  expect(await say(script("return redis.pcall('get', '{b}1')", '{b}2'))).toBe(NOT_LOCAL);
  expect(await say(script("return redis.call('mget', '{b}1', '{b}2')", '{b}2'))).toMatch(
    "Unable to execute command 'mget' in script because undeclared keys were accessed during rehashing",
  );
  const [fromId, toId] = [from, to].map(({ engine }) => engine.call('CLUSTER', 'MYID'));
  expect(await say('CLUSTER NODES')).toContain(`0-8191 [3300->-${toId}]\n`);
  expect(to.engine.call('CLUSTER', 'NODES')).toContain(`8192-16383 [3300-<-${fromId}]\n`);
  expect(await say('MULTI', 'GET {b}2')).toBe('+OK | +QUEUED');
  expect(await from.engine.callAsync('MIGRATE', '127.0.0.1', to.port, '{b}2', 0, 5000)).toBe('OK');
  expect(await say('EXEC', 'EXEC')).toBe(`${ask(3300, to)} | -ERR EXEC without MULTI`);
});

test('its importer serves one command or transaction after ASKING', async () => {
  const { from, to, source, target, move } = await heldHalfway();
  const { say } = target;
  const away = moved(3300, from);
  expect(await say('GET {b}1', 'ASKING', 'GET {b}1', 'GET {b}1')).toBe(`${away} | +OK | $1 1 | ${away}`);
  expect(await say('ASKING', 'PING', 'GET {b}1')).toBe(`+OK | +PONG | ${away}`);
  expect(await say('ASKING', 'MGET {b}1 {b}2', 'GET {b}1')).toBe(`+OK | ${TRYAGAIN} | ${away}`);
  for (const refused of ['NOSUCH', 'GET'])
    expect(await say('ASKING', refused, 'GET {b}1')).toMatch(new RegExp(`^\\+OK \\| -ERR .* \\| ${away}$`));
  expect(await say('ASKING', 'MGET {b}7 {b}7')).toBe('+OK | *2 $-1 $-1');
  expect(await say('ASKING', 'MULTI', 'GET {b}1', 'GET {b}2', 'EXEC')).toMatch(
    `+QUEUED | +QUEUED | ${TRYAGAIN}`,
  );
  expect(await say('ASKING', 'MULTI', 'GET {b}1', 'GET {b}1', 'EXEC', 'GET {b}1')).toMatch(
    `*2 $1 1 $1 1 | ${away}`,
  );
  expect(await say('MULTI', 'ASKING', 'GET {b}1', 'EXEC')).toBe(`+OK | +QUEUED | ${away} | ${ABORTED}`);
  expect(
    await say('ASKING', script("redis.call('get', '{b}5') return redis.call('get', '{b}1')", '{b}1')),
  ).toBe('+OK | $1 1');

  await say('ASKING');
  target.send('BLPOP {b}list 0');
  await expect.poll(() => blockedClients(to)).toBe(1);
  await (await wire(to)).say('ASKING', 'RPUSH {b}list x');
  expect(await target.next()).toBe('*2 $7 {b}list $1 x');

  await move.finish();
  expect(await say('MGET {b}1 {b}2')).toBe('*2 $1 1 $1 2');
  expect(await source.say('GET {b}2')).toBe(moved(3300, to));
});
