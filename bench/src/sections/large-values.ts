import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, connect, ServerError } from '@russet/resp/client';
import { KEY, LARGE_VALUES, type LargeValue, PENDING_ENTRIES, writeFileOf } from '../support/large-values';
import { inTurn, medians, type Row, type Settings, times } from '../support/report';
import { type Program, RUSSET, Server } from '../support/server';
import { inFolder } from './persistence';

export interface SizedSettings extends Settings {
  elements: number;
}

/** Elements changed in each batch of writes. A millisecond's pause follows it. */
const BATCH = 16;
const PENDING_SHARE = 0.9;

async function withFolder<Result>(use: (dir: string) => Promise<Result>): Promise<Result> {
  const dir = mkdtempSync(join(tmpdir(), 'russet-bench-'));
  return use(dir).finally(() => rmSync(dir, { recursive: true }));
}

function withFile<Result>(
  value: LargeValue,
  size: number,
  use: (file: string) => Promise<Result>,
): Promise<Result> {
  return withFolder((dir) => {
    writeFileOf(value, size, join(dir, 'dump.rdb'));
    return use(join(dir, 'dump.rdb'));
  });
}

async function until(server: Server, field: string, value: string): Promise<void> {
  while ((await server.info(field)) !== value) await sleep(10);
}

/** Starts a server on a copy of the file, and tells `use` how many milliseconds that took. */
function withLoaded<Result>(
  program: Program,
  file: string,
  use: (server: Server, elapsed: number) => Promise<Result>,
): Promise<Result> {
  return withFolder((dir) => {
    copyFileSync(file, join(dir, 'dump.rdb'));
    const started = performance.now();
    return Server.with(inFolder(dir, program), async (server) => {
      await until(server, 'loading', '0');
      const elapsed = performance.now() - started;
      if ((await server.client.call('EXISTS', KEY)) !== 1) throw new Error('The value is missing');
      return use(server, elapsed);
    });
  });
}

/** The longest that `ask`, repeated on a connection of its own, takes while `during` runs. */
async function longestWait(
  { port }: Server,
  ask: (client: Client) => Promise<unknown>,
  during: () => Promise<unknown>,
): Promise<number> {
  const client = await connect({ port });
  let longest = 0;
  let isOver = false;
  const asking = async () => {
    for (; !isOver; await sleep(1)) {
      const started = performance.now();
      await ask(client);
      longest = Math.max(longest, performance.now() - started);
    }
  };
  const watching = during().finally(() => {
    isOver = true;
  });
  await Promise.all([asking(), watching]).finally(() => client.close());
  return longest;
}

function ignoreErrorReply(error: unknown): void {
  if (!(error instanceof ServerError)) throw error;
}

/** A replica that is loading answers with an error. */
const ping = (client: Client) => client.call('PING').catch(ignoreErrorReply);

async function waits(program: Program, server: Server, value: LargeValue, size: number) {
  const write = (client: Client) => {
    const indexes = Array.from({ length: BATCH }, () => Math.floor(Math.random() * size));
    return Promise.all(indexes.flatMap(value.writes).map((command) => client.send(command)));
  };
  const underWrites = (during: () => Promise<unknown>) => longestWait(server, write, during);
  const inBackground = (command: string[], progress: string, status: string) =>
    underWrites(async () => {
      await server.client.send(command);
      await until(server, 'aof_rewrite_scheduled', '0');
      await until(server, progress, '0');
      if ((await server.info(status)) !== 'ok') throw new Error(`${command.join(' ')} failed`);
    });
  await server.client.call('CONFIG', 'SET', 'auto-aof-rewrite-percentage', 0);
  // Redis would wait five seconds for more replicas. Russet has no such setting.
  await server.client.call('CONFIG', 'SET', 'repl-diskless-sync-delay', 0).catch(ignoreErrorReply);
  const idle = await underWrites(() => sleep(500));
  const save = await inBackground(['BGSAVE'], 'rdb_bgsave_in_progress', 'rdb_last_bgsave_status');
  let onReplica = 0;
  const onPrimary = await Server.with(program, (replica) =>
    underWrites(async () => {
      onReplica = await longestWait(replica, ping, async () => {
        await replica.client.call('REPLICAOF', '127.0.0.1', server.port);
        await until(replica, 'master_link_status', 'up');
      });
    }),
  );
  const turnOnAof = ['CONFIG', 'SET', 'appendonly', 'yes'];
  return {
    'No save': idle,
    BGSAVE: save,
    'AOF rewrite': await inBackground(turnOnAof, 'aof_rewrite_in_progress', 'aof_last_bgrewrite_status'),
    'Sync, primary': onPrimary,
    'Sync, replica': onReplica,
  };
}

/** The longest wait, in milliseconds, of a client that keeps writing to one large value while that is saved. */
export async function stalls({ peer, runs, only, elements }: SizedSettings): Promise<Row[]> {
  const rows: Row[] = [];
  for (const value of LARGE_VALUES.filter(({ name }) => only.test(name))) {
    const programs = value.version === undefined ? [RUSSET, peer] : [RUSSET];
    const results = await withFile(value, elements, (file) =>
      inTurn(runs, programs, (program) =>
        withLoaded(program, file, (server) => waits(program, server, value, elements)),
      ),
    );
    for (const [i, figures] of results.entries())
      rows.push({ 'Longest wait, ms': `${value.name}, ${i === 0 ? 'Russet' : 'peer'}`, ...medians(figures) });
  }
  return rows;
}

/** Reads Linux's /proc. */
async function peakResidentBytes(server: Server): Promise<number> {
  const status = readFileSync(`/proc/${await server.info('process_id')}/status`, 'utf8');
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]);
}

async function loadFigures(program: Program, file: string) {
  const emptyBytes = await Server.with(program, async (server) => server.residentBytes());
  return withLoaded(program, file, async (server, elapsed) => {
    const peak = await peakResidentBytes(server);
    const served = emptyBytes + Number(await server.info('used_memory'));
    return {
      'Start and load, s': elapsed / 1000,
      'Peak resident, MB': peak / 2 ** 20,
      'An empty server and used_memory, MB': served / 2 ** 20,
      'Peak over that': peak / served,
    };
  });
}

/** Loading a stream whose entries are all pending, among a hundred consumers. */
export async function pending({ peer, runs, elements }: SizedSettings): Promise<Row[]> {
  const size = Math.round(elements * PENDING_SHARE);
  const results = await withFile(PENDING_ENTRIES, size, (file) =>
    inTurn(runs, [RUSSET, peer], (program) => loadFigures(program, file)),
  );
  const [ours, theirs] = results.map((figures): Record<string, number> => medians(figures));
  return Object.keys(ours).map((name) => ({
    [`${size.toLocaleString('en')} pending entries`]: name,
    Russet: ours[name],
    Peer: theirs[name],
    Ratio: times(ours[name] / theirs[name]),
  }));
}
