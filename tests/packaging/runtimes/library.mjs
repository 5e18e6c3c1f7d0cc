// What a program does with the library. It prints the runtime's name if all is well.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { Redis } from 'ioredis';
import { createEngine, openEngine, startCluster, startServer } from 'russet';
import useNewerTypes from './newer-types.cjs';

const [dir, tlsPort] = process.argv.slice(2);
const large = 'x'.repeat(20_000_000);

useNewerTypes(createEngine);
const db = createEngine();
assert.equal(db.call('EVAL', 'return cjson.encode({ _VERSION })', 0), '["Lua 5.1"]');
// Enough for the engine to ask how full the heap is.
for (let i = 0; i < 30_000; i++) db.call('XADD', `stream:${i}`, '*', 'a', 'b');
assert.equal(await db.callAsync('BLPOP', 'jobs', 0.01), null);

const tls = { cert: readFileSync('tls.crt'), key: readFileSync('tls.key'), ca: readFileSync('tls.crt') };
const files = {
  'tls-cert-file': '../tls.crt',
  'tls-key-file': '../tls.key',
  'tls-ca-cert-file': '../tls.crt',
};
const server = await startServer({ dir, config: { 'tls-port': Number(tlsPort), ...files } });
const redis = new Redis(server.url);
const secure = new Redis(Number(tlsPort), '127.0.0.1', { tls: { ...tls, servername: 'localhost' } });
const stranger = new Redis(Number(tlsPort), '127.0.0.1', {
  tls: { ca: tls.ca, servername: 'localhost' },
  retryStrategy: null,
}).on('error', () => {});
await assert.rejects(stranger.ping());

const job = secure.blpop('jobs', 0);
await redis.eval("return redis.call('RPUSH', 'jobs', 10 / 2)", 0);
assert.deepEqual(await job, ['jobs', '5']);
await redis.set('large', large);
for (const client of [redis, secure]) assert.ok((await client.get('large')) === large);
await redis.pipeline(Array.from({ length: 20_000 }, () => ['incr', 'count'])).exec();
assert.match(await redis.info(), /used_memory_rss:[1-9]/);
await redis.save();

const halfClosed = connect({ port: server.port, host: '127.0.0.1', allowHalfOpen: true }).end(
  'GET count\r\n',
);
assert.equal(String(await once(halfClosed, 'data')), '$5\r\n20000\r\n');

const replica = await startServer({ config: { replicaof: `127.0.0.1 ${server.port}` } });
await redis.incr('count');
assert.equal(await redis.wait(1, 30_000), 1);
assert.equal(replica.engine.call('GET', 'count'), '20001');
await assert.rejects(openEngine({ dir }), /in use|another/i);

for (const client of [redis, secure]) client.disconnect();
await replica.close();
await server.close();
const stored = await openEngine({ dir });
assert.equal(stored.call('GET', 'count'), '20001');
await stored.close();

const cluster = await startCluster({ shards: 2, replicas: 1 });
cluster.primaryOf('count').engine.call('SET', 'count', 1);
await cluster.moveSlot('count');
assert.equal((await cluster.failover('count')).engine.call('GET', 'count'), '1');
await cluster.close();
console.log(navigator.userAgent);
