// A bounded run of many clients against the built server, on loopback:
//   pnpm build && npx tsx tests/soak/main.ts --seconds 600

import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { freePort, RawConnection } from '../support';
import { LARGE_VALUE, neverRead, type Run, readSlowly, Worker } from './clients';

const MEGABYTE = 2 ** 20;
const MAX_MEMORY = 16 * MEGABYTE;
const SAMPLES = 40;
/** Memory settles after the first compaction, at about two minutes, so a shorter run cannot judge its level. */
const SETTLED_RUN_SECONDS = 360;

const { values: flags } = parseArgs({
  options: {
    seconds: { type: 'string', default: '600' },
    server: {
      type: 'string',
      default: fileURLToPath(new URL('../../apps/server/dist/main.js', import.meta.url)),
    },
  },
});
const seconds = Number(flags.seconds);
assert(seconds >= 60 && seconds <= 3600, '--seconds takes 60 to 3600');

const dir = mkdtempSync(join(tmpdir(), 'russet-soak-'));
const run: Run = { port: await freePort(), isOver: false };
let server: ChildProcess | undefined;
process.on('SIGINT', () => process.exit(1)).on('SIGTERM', () => process.exit(1));
process.on('exit', () => {
  server?.kill('SIGKILL');
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});
setTimeout(() => assert.fail('The run did not end'), (seconds + 120) * 1000).unref();

async function start(): Promise<RawConnection> {
  const settings = `--bind 127.0.0.1 --port ${run.port} --appendonly yes --auto-aof-rewrite-min-size 24mb
    --maxmemory ${MAX_MEMORY} --maxmemory-policy volatile-lru --enable-debug-command local
    --client-output-buffer-limit pubsub 1mb 0 0`.split(/\s+/);
  const child = spawn(process.execPath, [flags.server, ...settings, '--dir', dir], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  server = child;
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => line.includes('Ready to accept') && resolve(line));
    child.on('exit', () => reject(new Error('The server did not start')));
  });
  return RawConnection.open(run.port);
}

async function info(admin: RawConnection): Promise<Record<string, number>> {
  const fields = (await admin.call('INFO', 'everything')).matchAll(/^(\w+):([\d.]+)\r$/gm);
  return Object.fromEntries([...fields].map(([, name, value]) => [name, Number(value)]));
}

/** Returns the resident memory over the run. */
async function watch(admin: RawConnection): Promise<number[]> {
  const resident: number[] = [];
  while (resident.length < SAMPLES) {
    await sleep((seconds * 1000) / SAMPLES);
    const { used_memory: used, used_memory_rss: rss, ...rest } = await info(admin);
    assert(used < MAX_MEMORY * 1.05, `${used} bytes are in use`);
    if (resident.push(rss / MEGABYTE) % 4 > 0) continue;
    const sizes = `data ${(used / MEGABYTE).toFixed(1)} MB, resident ${(rss / MEGABYTE).toFixed(0)} MB`;
    console.log(`${rest.uptime_in_seconds} s: ${rest.connected_clients} clients, ${sizes}`);
  }
  run.isOver = true;
  return resident;
}

async function verify(admin: RawConnection, workers: Worker[]): Promise<void> {
  for (const worker of workers) await worker.verify(admin);
  assert.equal(await admin.call('STRLEN', 'large'), `:${LARGE_VALUE.length}\r\n`);
  assert.equal(await admin.call('DEBUG', 'CHECK'), '+OK\r\n');
}

const admin = await start();
await admin.call('SET', 'large', LARGE_VALUE);
const workers = Array.from({ length: 1000 }, (_, id) => new Worker(id));
const [resident] = await Promise.all([
  watch(admin),
  ...workers.map((worker) => worker.work(run)),
  ...[readSlowly, readSlowly, neverRead, neverRead].map((behave) => behave(run)),
]);
await verify(admin, workers);

const totals = await info(admin);
const mustHappen = [
  'expired_keys',
  'evicted_keys',
  'aof_rewrites',
  'client_output_buffer_limit_disconnections',
];
for (const name of ['total_commands_processed', 'total_connections_received', ...mustHappen]) {
  console.log(`${name}: ${totals[name]}`);
  assert(totals[name] > 0, `${name} is 0`);
}
assert.equal(totals.connected_clients, 1, 'clients left behind');
const median = (samples: number[]) => samples.sort((a, b) => a - b)[samples.length >> 1];
const [early, late] = [1, 3].map((quarter) =>
  median(resident.slice((quarter * SAMPLES) / 4).slice(0, SAMPLES / 4)),
);
console.log(`resident: ${early.toFixed(0)} MB in the second quarter, ${late.toFixed(0)} MB in the last`);
console.log(`server CPU: ${(totals.used_cpu_user + totals.used_cpu_sys).toFixed(0)} s`);
if (seconds >= SETTLED_RUN_SECONDS) assert(late < early * 1.15, 'memory is not level');
else console.log(`The level of memory is judged only from ${SETTLED_RUN_SECONDS} seconds on.`);

server?.kill('SIGKILL');
await once(server as ChildProcess, 'exit');
await verify(await start(), workers);
console.log('The data is right, and right again after a kill and a restart.');
process.exit(0);
