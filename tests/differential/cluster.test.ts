import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { startServer } from '@russet/server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort, RawConnection, REDIS_SERVER, startRedis } from '../support';
import clusterRules from './cluster-rules';
import { askRedis, findDifference } from './harness/play';
import { formatTranscript, parseTranscript } from './harness/transcript';

const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 0);
const ROUNDS = Number(process.env.DIFFERENTIAL_ROUNDS ?? 100);
const TRANSCRIPT = new URL('cluster-transcript.jsonl', import.meta.url);
const GROUPS = readdirSync(new URL('generators', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));

const startNode = () => startServer({ config: { 'cluster-enabled': true, 'enable-debug-command': 'yes' } });

describe.skipIf(!REDIS_SERVER)('a node that has every slot', () => {
  let redis = {};
  let russet = {};
  let connections = [];
  beforeAll(async () => {
    redis = await startRedis(['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`]);
    russet = await startNode();
    connections = await Promise.all([redis, russet].map(({ port }) => RawConnection.open(port)));
    for (const connection of connections) {
      expect(await connection.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383)).toBe('+OK\r\n');
      await vi.waitUntil(async () => (await connection.call('CLUSTER', 'INFO')).includes('state:ok'), 30_000);
    }
  });
  afterAll(async () => {
    for (const connection of connections) connection.close();
    await Promise.all([redis.close?.(), russet.close?.()]);
  });

  async function compare(generator, count) {
    const rounds = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
      rounds.push(await askRedis(redis.port, generator, seed));
      const difference = await findDifference(russet.port, rounds.at(-1));
      expect.soft(difference && `DIFFERENTIAL_SEED=${seed}\n${difference.report}`).toBeUndefined();
    }
    return rounds;
  }

  test('describes itself alike', async () => {
    const ask = async (...command) => {
      const replies = await Promise.all(connections.map((connection) => connection.call(...command)));
      return replies.map((reply) => reply.replace(/[0-9a-f]{40}/g, 'id').replace(/^[$=]\d+|@\d+/g, ''));
    };
    const announced = { ip: '10.1.2.3', port: 7000, 'tls-port': 7001, hostname: 'cache.example' };
    for (const [name, value] of Object.entries(announced))
      await ask('CONFIG', 'SET', `cluster-announce-${name}`, value);
    for (const protocol of [3, 2]) {
      for (const hello of await ask('HELLO', protocol)) expect(hello).toContain('mode\r\n$7\r\ncluster');
      for (const type of ['hostname', 'unknown-endpoint', 'ip']) {
        await ask('CONFIG', 'SET', 'cluster-preferred-endpoint-type', type);
        for (const report of ['SLOTS', 'SHARDS', 'NODES']) {
          const [theirs, ours] = await ask('CLUSTER', report);
          expect(ours).toBe(theirs);
        }
      }
    }
    const [theirs, ours] = await ask('CLUSTER', 'INFO');
    expect(ours).toBe(theirs.replace(/cluster_slot_migration_.*\r\n/g, ''));
    for (const info of await ask('INFO', 'server')) expect(info).toContain('redis_mode:cluster');
  });

  test('live cluster.', async () => {
    const rounds = await compare(clusterRules, ROUNDS / 2);
    if (process.env.DIFFERENTIAL_RECORD) writeFileSync(TRANSCRIPT, formatTranscript(rounds));
  });

  // Their keys have no hash tags, so each command shows which of its arguments it takes for keys.
  test.for(GROUPS)('live %s in a cluster.', async (group) => {
    const generator = (await import(`./generators/${group}.ts`)).default;
    const before = Object.keys(generator.settings ?? {}).flatMap((name) =>
      russet.engine.call('CONFIG', 'GET', name),
    );
    await compare(generator, ROUNDS / 25);
    for (const connection of connections) await connection.call('CONFIG', 'SET', ...before);
  });
});

test('recorded cluster.', async () => {
  const russet = await startNode();
  onTestFinished(() => russet.close());
  for (const round of parseTranscript(readFileSync(TRANSCRIPT, 'utf8')))
    expect((await findDifference(russet.port, round))?.report).toBeUndefined();
});
