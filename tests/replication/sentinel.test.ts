import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { launch } from '../persistence/program';
import { freePort, REDIS_SERVER } from '../support';
import { eventually, HOST, open } from './nodes';

/** A folder with a config file of these lines, which Sentinel has each server rewrite. */
function home(...lines) {
  const dir = mkdtempSync(join(tmpdir(), 'russet-sentinel-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const file = join(dir, 'server.conf');
  writeFileSync(file, lines.join('\n'));
  return { dir, file, text: () => readFileSync(file, 'utf8') };
}

/** Sentinel closes the connections of a server whose role it changes, so each command has its own. */
function askerOf(port) {
  return async (...command) => {
    const { call } = await open(port);
    await call('AUTH', 'secret');
    return call(...command);
  };
}

async function startRusset({ dir, file }, port) {
  const { kill } = await launch(dir, [file, '--port', `${port}`]);
  return { port, kill, call: askerOf(port) };
}

function follows(replica, { port }) {
  const role = ['slave', HOST, port, 'connected'];
  return eventually(async () => expect((await replica.call('ROLE')).slice(0, 4)).toEqual(role));
}

async function startRedisWith({ dir, file }, ...flags) {
  const port = await freePort();
  const empty = join(dir, 'redis');
  mkdirSync(empty);
  const child = spawn(REDIS_SERVER, [file, ...flags, '--port', `${port}`, '--bind', HOST, '--dir', empty]);
  const exited = new Promise((resolve) => child.once('close', resolve));
  onTestFinished(async () => void (child.kill('SIGKILL') && (await exited)));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const refused = exited.then(() => Promise.reject(new Error(output)));
  return Promise.race([refused, eventually(() => open(port))]);
}

test.skipIf(!REDIS_SERVER)(
  'a real Sentinel replaces a killed primary, and takes it back as a replica',
  async () => {
    const login = ['requirepass secret', 'masterauth secret'];
    const firstHome = home(...login);
    const first = await startRusset(firstHome, await freePort());
    const secondHome = home(...login, `replicaof ${HOST} ${first.port}`);
    const second = await startRusset(secondHome, await freePort());
    await follows(second, first);
    const watching = [
      `monitor app ${HOST} ${first.port} 1`,
      'auth-pass app secret',
      'down-after-milliseconds app 2000',
      'failover-timeout app 10000',
    ];
    const sentinel = await startRedisWith(home(...watching.map((line) => `sentinel ${line}`)), '--sentinel');
    const periods = ['info-period', 100, 'publish-period', 100];
    expect(await sentinel.call('SENTINEL', 'DEBUG', ...periods)).toBe('OK');
    await eventually(async () =>
      expect((await sentinel.call('SENTINEL', 'REPLICAS', 'app')).join()).toMatch('master-link-status,ok'),
    );

    const client = new Redis({
      sentinels: [{ host: HOST, port: sentinel.port }],
      name: 'app',
      password: 'secret',
      maxRetriesPerRequest: null,
      retryStrategy: () => 100,
    }).on('error', () => {});
    onTestFinished(() => client.disconnect());
    expect([await client.incr('count'), await client.wait(1, 0)]).toEqual([1, 1]);
    await first.kill();
    expect(await client.incr('count')).toBe(2);
    expect(await second.call('ROLE')).toContain('master');
    expect(secondHome.text()).not.toMatch(/^replicaof/m);

    const returned = await startRusset(firstHome, first.port);
    await follows(returned, second);
    expect(await returned.call('GET', 'count')).toBe('2');
    expect(firstHome.text()).toContain(`replicaof ${HOST} ${second.port}`);

    const redis = await startRedisWith(secondHome);
    expect(await askerOf(redis.port)('ROLE')).toContain('master');
  },
);
