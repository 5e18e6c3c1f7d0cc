import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@russet/resp/client';
import { padded } from '../support/load';
import { VALUE } from '../support/loads';
import { mixedKey } from '../support/mixed-keys';
import { inTurn, medians, type Section, times } from '../support/report';
import { type Program, RUSSET, Server } from '../support/server';

const KEYS = 1e6;
const WRITERS = 4;
const PIPELINE = 16;

const STRING_ROWS = [
  'Longest wait with no save',
  'Longest wait during BGSAVE',
  'Longest wait during BGREWRITEAOF',
  'Start with no data',
  'Load the RDB file, beyond that',
  'Load an AOF of SETs, beyond that',
] as const;

type Figures = Record<string, number>;

/** A server is given a fresh folder unless a later flag names another. */
export const inFolder = (dir: string, program: Program): Program => [
  'sh',
  '-c',
  'exec "$@" --dir "$0"',
  dir,
  ...program,
];

const setAt = (i: number) => ['SET', `key:${padded(i)}`, VALUE];

/** The longest that any batch of writes to random keys waits while `during` runs, in milliseconds. */
async function longestWait({ port }: Server, during: () => Promise<void>): Promise<number> {
  const clients = await Promise.all(Array.from({ length: WRITERS }, () => connect({ port })));
  let longest = 0;
  let isOver = false;
  const writing = clients.map(async (client) => {
    while (!isOver) {
      const started = performance.now();
      await Promise.all(
        Array.from({ length: PIPELINE }, () => client.send(setAt(Math.floor(Math.random() * KEYS)))),
      );
      longest = Math.max(longest, performance.now() - started);
    }
    client.close();
  });
  await sleep(500);
  longest = 0;
  await during();
  isOver = true;
  await Promise.all(writing);
  return longest;
}

async function inBackground(server: Server, command: string, progressField: string): Promise<void> {
  await server.client.call(command);
  while ((await server.info(progressField)) === '1') await sleep(20);
}

/** From starting the process until it answers with all the keys. */
async function startUpMilliseconds(program: Program, keys: number): Promise<number> {
  const started = performance.now();
  return Server.with(program, async (server) => {
    while ((await server.info('loading')) !== '0') await sleep(5);
    const elapsed = performance.now() - started;
    if ((await server.client.call('DBSIZE')) !== keys) throw new Error('Keys are missing');
    return elapsed;
  });
}

async function measure(program: Program): Promise<Record<(typeof STRING_ROWS)[number], number>> {
  const dir = mkdtempSync(join(tmpdir(), 'russet-bench-'));
  const withAof = inFolder(dir, [...program, '--appendonly', 'yes', '--auto-aof-rewrite-percentage', '0']);
  try {
    await Server.with(withAof, (server) => server.fill(KEYS, setAt));
    const aofLoad = await startUpMilliseconds(withAof, KEYS);
    const stalls = await Server.with(withAof, async (server) => {
      while ((await server.info('loading')) !== '0') await sleep(20);
      return {
        'Longest wait with no save': await longestWait(server, () => sleep(2000)),
        'Longest wait during BGSAVE': await longestWait(server, () =>
          inBackground(server, 'BGSAVE', 'rdb_bgsave_in_progress'),
        ),
        'Longest wait during BGREWRITEAOF': await longestWait(server, () =>
          inBackground(server, 'BGREWRITEAOF', 'aof_rewrite_in_progress'),
        ),
      };
    });
    const empty = await startUpMilliseconds(program, 0);
    return {
      ...stalls,
      'Start with no data': empty,
      'Load the RDB file, beyond that': (await startUpMilliseconds(inFolder(dir, program), KEYS)) - empty,
      'Load an AOF of SETs, beyond that': aofLoad - empty,
    };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const MIXED = 'Load an RDB file of mixed small values, beyond that';

/** Both load one file, which the peer has written with its default settings. */
async function measureMixed(runs: number, peer: Program): Promise<Figures[][]> {
  const dir = mkdtempSync(join(tmpdir(), 'russet-bench-'));
  try {
    await Server.with(inFolder(dir, peer), async ({ client }) => {
      for (let from = 0; from < KEYS; from += 500) {
        const commands = Array.from({ length: 500 }, (_, i) => mixedKey(from + i)).flat();
        await Promise.all(commands.map((command) => client.send(command)));
      }
      await client.call('SAVE');
    });
    return await inTurn(runs, [RUSSET, peer], async (program) => ({
      [MIXED]:
        (await startUpMilliseconds(inFolder(dir, program), KEYS)) - (await startUpMilliseconds(program, 0)),
    }));
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function rowsOf(results: Figures[][]) {
  const [ours, theirs] = results.map((runs) => medians(runs));
  return Object.keys(ours).map((name) => ({
    'A million keys': name,
    'Russet, ms': ours[name],
    'Peer, ms': theirs[name],
    Ratio: times(ours[name] / theirs[name]),
  }));
}

/** A million strings of 16 + 16 bytes, and then a million mixed values. The waits are measured with the AOF on. */
export const persistence: Section = async ({ peer, runs, only }) => {
  const wantsStrings = STRING_ROWS.some((name) => only.test(name));
  return [
    ...(wantsStrings ? rowsOf(await inTurn(runs, [RUSSET, peer], measure)) : []),
    ...(only.test(MIXED) ? rowsOf(await measureMixed(runs, peer)) : []),
  ].filter((row) => only.test(row['A million keys']));
};
