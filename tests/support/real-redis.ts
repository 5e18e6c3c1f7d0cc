import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Tests that need one of these are skipped without it: `describe.skipIf(!REDIS_SERVER)`. */
export const { REDIS_SERVER, REDIS_7_SERVER, VALKEY_SERVER, REDIS_CLI, RDB_FIXTURES } = process.env;

export interface RealRedis {
  port: number;
  url: string;
  /** Its working directory, which `close` removes. */
  dir: string;
  close(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Starts Redis on a free loopback port, with DEBUG on and no snapshots. Later `flags` override earlier ones. */
export async function startRedis(flags: string[] = [], program = REDIS_SERVER): Promise<RealRedis> {
  if (!program) throw new Error('Set REDIS_SERVER to the path of redis-server');
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), 'russet-redis-'));
  const defaults = ['--port', `${port}`, '--bind', '127.0.0.1', '--dir', dir, '--save', ''];
  const child = spawn(program, [...defaults, '--enable-debug-command', 'yes', ...flags]);
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const closed = new Promise((resolve) => child.once('close', resolve)).then(() => {
    process.off('exit', kill);
    rmSync(dir, { recursive: true, force: true });
  });
  await new Promise<void>((resolve, reject) => {
    let log = '';
    const watch = (chunk: Buffer) => {
      log = log.slice(-4000) + chunk;
      if (/ready to accept connections/i.test(log)) resolve();
    };
    child.stdout.on('data', watch);
    child.stderr.on('data', watch);
    child.once('error', reject);
    closed.then(() => reject(new Error(`Redis did not start:\n${log}`)));
  });
  const close = () => {
    kill();
    return closed;
  };
  return { port, url: `redis://127.0.0.1:${port}`, dir, close };
}
