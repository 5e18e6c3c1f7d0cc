import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { startCluster, startServer } from '@russet/server';
import { Cluster } from 'ioredis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { closing } from '../integration/support';
import { freePort } from '../support';
import { HOST, moved, twoShards, wire } from './support';

const CLUSTER_MODE = { 'cluster-enabled': true };

function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'russet-cluster-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

const openHandles = () => process.getActiveResourcesInfo().filter((kind) => kind.startsWith('TCP')).length;

test('with cluster mode off, its commands are refused', async () => {
  const { say } = await wire(closing(await startServer()));
  for (const line of [
    'CLUSTER SLOTS',
    'CLUSTER KEYSLOT a',
    'CLUSTER RESET',
    'CLUSTER HELP',
    'ASKING',
    'READONLY',
    'READWRITE',
  ])
    expect(await say(line)).toBe('-ERR This instance has cluster support disabled');
  expect(await say('MSET a 1 b 2', 'SELECT 1')).toBe('+OK | +OK');
  expect(await say('INFO')).toMatch(/redis_mode:standalone .*cluster_enabled:0/);
});

test('a lone node has every slot, and says what it cannot do', async () => {
  const server = closing(await startServer({ config: { ...CLUSTER_MODE, databases: 16 } }));
  const { say } = await wire(server);
  expect(await say('CLUSTER SLOTS')).toMatch(`*1 *3 :0 :16383 *4 $9 ${HOST} :${server.port} $40`);
  expect(await say('CLUSTER ADDSLOTS 0 16383', 'CLUSTER ADDSLOTS 16384')).toBe(
    '+OK | -ERR Invalid or out of range slot',
  );
  expect(await say(`CLUSTER MEET ${HOST} 1`)).toMatch(
    '-ERR CLUSTER MEET is not supported: Russet has no cluster bus',
  );
  expect(await say('CLUSTER HELP')).toContain('+KEYSLOT key');
  expect(await say('COPY a {a}1 DB 1')).toBe('-ERR DB index is out of range');
  expect(await say(['CONFIG', 'SET', 'cluster-announce-ip', 'a b'])).toMatch('may only contain');
});

test('before Redis 7.4, SORT takes no pattern in a cluster', async () => {
  const { say } = await wire(
    closing(await startServer({ config: { ...CLUSTER_MODE, 'redis-version': '7.0' } })),
  );
  expect(await say('SORT {a}list BY {a}*')).toBe('-ERR BY option of SORT denied in Cluster mode.');
  expect(await say('SORT {a}list BY nosort')).toBe('*0');
});

test('a lone node keeps its files', async () => {
  const options = { dir: folder(), config: { ...CLUSTER_MODE, appendonly: true } };
  const first = await startServer(options);
  first.engine.call('SET', 'a', 1);
  await first.close();
  expect(closing(await startServer(options)).engine.call('GET', 'a')).toBe('1');
});

test.for([
  [{ appendonly: false, save: '3600 1' }, 'cluster mode has only database 0'],
  [{ appendonly: true, save: '' }, 'not allowed in cluster mode'],
])('files with keys outside database 0 stop the start, and stay whole: %o', async ([config, cause]) => {
  const dir = folder();
  const before = await startServer({ dir, config });
  before.engine.call('MSET', 'a', 1, 'b', 2);
  before.engine.call('SELECT', 3);
  before.engine.call('SET', 'c', 3);
  await before.close();
  await expect(startServer({ dir, config: { ...config, ...CLUSTER_MODE } })).rejects.toThrow(cause);
  const after = closing(await startServer({ dir, config }));
  expect(after.engine.call('INFO', 'keyspace')).toMatch(/db0:keys=2.*db3:keys=1/s);
});

test('the slots are shared out as by redis-cli, and each node knows all the others', async () => {
  await using cluster = await startCluster({ replicas: 1 });
  const { nodes } = cluster;
  const described = nodes[4].engine
    .call('CLUSTER', 'SLOTS')
    .map(([first, last, ...members]) => [first, last, ...members.map(([host, port]) => `${host}:${port}`)]);
  const at = (i) => `${HOST}:${nodes[i].port}`;
  expect(described).toEqual([
    [0, 5460, at(0), at(3)],
    [5461, 10922, at(1), at(4)],
    [10923, 16383, at(2), at(5)],
  ]);
  expect(cluster.slotOf('123456789')).toBe(0x31c3);
  expect([cluster.primaryOf('a'), cluster.primaryOf(0), ...cluster.replicasOf(0)]).toEqual([
    nodes[2],
    nodes[0],
    nodes[3],
  ]);
  const [primaryId, replicaId] = [0, 3].map((i) => nodes[i].engine.call('CLUSTER', 'MYID'));
  expect(nodes[3].engine.call('CLUSTER', 'REPLICAS', primaryId)).toEqual([
    expect.stringMatching(`^${replicaId} ${at(3)}@\\d+ myself,slave ${primaryId} 0 0 1 connected$`),
  ]);
  expect(() => nodes[0].engine.call('CLUSTER', 'REPLICAS', replicaId)).toThrow('is not a master');
  expect(() => nodes[0].engine.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383)).toThrow(
    'Slot 5461 is already busy',
  );
  expect(nodes[0].engine.call('INFO', 'replication')).toMatch(/connected_slaves:1.*state=online/s);
});

test('announced names go into redirections', async () => {
  const config = { 'cluster-announce-hostname': 'cache.example', 'cluster-announce-port': 7000 };
  const { say } = await wire((await twoShards({ config })).nodes[0]);
  const preferring = (type) => say(`CONFIG SET cluster-preferred-endpoint-type ${type}`, 'GET a');
  expect(await preferring('ip')).toBe(`+OK | -MOVED 15495 ${HOST}:7001`);
  expect(await preferring('hostname')).toBe('+OK | -MOVED 15495 cache.example:7001');
  expect(await preferring('unknown-endpoint')).toBe('+OK | -MOVED 15495 :7001');
});

test('a file to start from is shared out by slot, with its functions on every node', async () => {
  using engine = createEngine();
  engine.call('MSET', 'a', 1, 'b', 2, 'c', 3);
  engine.call('FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('one', function() return 1 end)");
  const { nodes } = await twoShards({ replicas: 1, rdb: engine.snapshot() });
  expect(nodes.map((node) => node.engine.call('KEYS', '*').sort().join())).toEqual(['b,c', 'a', 'b,c', 'a']);
  for (const node of nodes) expect(node.engine.call('FUNCTION', 'LIST')).toHaveLength(1);
  engine.call('MOVE', 'a', 1);
  await expect(startCluster({ rdb: engine.snapshot() })).rejects.toThrow('cluster mode has only database 0');
});

test('users apply on every node, and replicas need no password', async () => {
  const aclfile = join(folder(), 'users.acl');
  writeFileSync(aclfile, 'user default off\nuser app on >secret ~a &* +@all -@admin\n');
  const cluster = await twoShards({ replicas: 1, config: { aclfile } });
  const heir = await cluster.failover('a');
  const { say } = await wire(cluster.nodes[0]);
  expect(await say('GET a')).toMatch('-NOAUTH');
  expect(await say('AUTH app secret', 'GET a')).toBe(`+OK | ${moved(15495, heir)}`);
  expect(await say('MGET a b')).toMatch('-NOPERM');
});

test.for([false, true])(
  'a client on TLS is sent to TLS ports; tls-replication %s',
  async (replicatesOverTls) => {
    const dir = folder();
    const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost';
    execFileSync('openssl', `${flags} -keyout key -out crt`.split(' '), { cwd: dir, stdio: 'ignore' });
    const [crt, key] = [join(dir, 'crt'), join(dir, 'key')];
    const files = { 'tls-cert-file': crt, 'tls-key-file': key, 'tls-ca-cert-file': crt };
    const config = { ...files, requirepass: 'secret', 'tls-replication': replicatesOverTls };
    const cluster = await twoShards({ replicas: 1, config });
    const tls = {
      ca: readFileSync(crt),
      cert: readFileSync(crt),
      key: readFileSync(key),
      servername: 'localhost',
    };
    const client = new Cluster(cluster.tlsAddresses, { redisOptions: { tls, password: 'secret' } });
    onTestFinished(() => client.disconnect());
    await client.set('a', 1);
    await cluster.moveSlot('a');
    const heir = await cluster.failover('a');
    expect(await client.get('a')).toBe('1');
    expect(await (await wire(cluster.nodes[1])).say('AUTH secret', 'GET a')).toBe(
      `+OK | ${moved(15495, heir)}`,
    );
  },
);

test('one clock drives every node', async () => {
  const cluster = await twoShards({ replicas: 1 });
  const { clock, nodes, primaries } = cluster;
  clock.freeze(1_000_000);
  for (const key of ['a', 'b']) cluster.primaryOf(key).engine.call('SET', key, 1, 'EX', 60);
  const waiting = primaries[1].engine.callAsync('BLPOP', '{a}list', 30);
  nodes[3].engine.clock.advance(61_000);
  expect(await waiting).toBeNull();
  await cluster.replicated();
  for (const { engine } of nodes)
    expect([engine.call('TIME')[0], engine.call('DBSIZE')]).toEqual(['1061', 0]);
});

test('fake timers hold up nothing, and move the time', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const cluster = await twoShards({ replicas: 1 });
  cluster.primaryOf('a').engine.call('SET', 'a', 1, 'EX', 60);
  await cluster.moveSlot('a');
  const { engine } = await cluster.failover('a');
  vi.advanceTimersByTime(45_000);
  expect(engine.call('TTL', 'a')).toBe(15);
});

test.for([
  [{ shards: 0 }, 'shards must be an integer of at least 1'],
  [{ replicas: '1' }, 'replicas must be an integer of at least 0, not string 1'],
  [{ shards: 1e9 }, 'can have 100 nodes'],
  [{ shard: 3 }, "did you mean 'shards'?"],
  [{ dir: 'data' }, 'keeps no files'],
  [{ config: { 'cluster-enabled': false } }, 'cannot have it off'],
  [{ config: { replicaof: `${HOST} 1` } }, 'not allowed in cluster mode'],
  [{ port: 65535 }, 'between 0 and 65535'],
])('%o is refused', async ([options, cause]) => {
  await expect(startCluster(options)).rejects.toThrow(cause);
});

test('a failed start and a closed cluster leave no socket open', async () => {
  const taken = closing(await startServer({ port: await freePort() }));
  const before = openHandles();
  const settled = () => expect.poll(openHandles).toBeLessThanOrEqual(before);
  await expect(startCluster({ port: taken.port - 1 })).rejects.toThrow('already in use');
  await settled();
  const config = { requirepass: 'secret', masterauth: 'wrong' };
  await expect(startCluster({ replicas: 1, config })).rejects.toThrow('refused masterauth');
  await settled();
  const cluster = await startCluster({ replicas: 2 });
  expect(openHandles()).toBeGreaterThan(before);
  const failing = cluster.failover(0);
  await cluster.close();
  await failing;
  await settled();
  await expect(cluster.moveSlot(0)).rejects.toThrow('The cluster is closed');
});
