// `--stat` and `--latency`, in redis-cli's words.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '@russet/resp';
import { messageOf, print, warn } from '../common/output';
import type { ShellFlags } from './flags';
import { type OutputStyle, textOf } from './format';
import type { Session } from './session';

const HEADING = `------- data ------ --------------------- load -------------------- - child -
keys       mem      clients blocked requests            connections          
`;
const LINES_PER_HEADING = 20;
const CHILDREN = { rdb_bgsave_in_progress: 'SAVE', aof_rewrite_in_progress: 'AOF', loading: 'LOAD' };

const DEFAULT_INTERVAL_MS = 1000;
const BETWEEN_PINGS_MS = 10;
const RECONNECT_MS = 250;
const REWRITE_LINE = '\x1b[0G\x1b[2K';

interface TimedReply {
  reply: Frame;
  milliseconds: number;
}

/** Runs until it is stopped, also across a restart of the server. */
export async function printStats(session: Session, { interval }: ShellFlags): Promise<void> {
  await session.connect();
  let lastRequests: number | undefined;
  for (let lines = 0; ; lines++) {
    const { reply } = await callPatiently(session, 'INFO');
    const info = textOf(reply);
    const field = (name: string) => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(info)?.[1] ?? 0);
    const keys = [...info.matchAll(/^db\d+:keys=(\d+)/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
    const requests = field('total_commands_processed');
    const columns = [
      `${keys}`.padEnd(10),
      size(field('used_memory')).padEnd(8),
      `${field('connected_clients')}`.padEnd(7),
      `${field('blocked_clients')}`.padEnd(7),
      `${requests} (+${Math.max(0, requests - (lastRequests ?? requests))})`.padEnd(19),
      `${field('total_connections_received')}`.padEnd(11),
      Object.entries(CHILDREN)
        .flatMap(([name, label]) => (field(name) ? label : []))
        .join('+'),
    ];
    lastRequests = requests;
    await print(`${lines % LINES_PER_HEADING === 0 ? HEADING : ''}${columns.join(' ')}\n`);
    await sleep(interval || DEFAULT_INTERVAL_MS);
  }
}

function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes}B` : `${(bytes / 1024 ** power).toFixed(2)}${'KMG'[power - 1]}`;
}

/** On a terminal it runs until it is stopped. Otherwise it prints one line, after the interval. */
export async function measureLatency(session: Session, { interval }: ShellFlags): Promise<void> {
  const { format } = session.options.style;
  await session.connect();
  const end = format === 'terminal' ? Infinity : performance.now() + (interval || DEFAULT_INTERVAL_MS);
  const times = { min: Infinity, max: 0, total: 0, count: 0 };
  do {
    const { milliseconds } = await (format === 'terminal' ? callPatiently : timedCall)(session, 'PING');
    times.min = Math.min(times.min, Math.floor(milliseconds));
    times.max = Math.max(times.max, Math.ceil(milliseconds));
    times.total += milliseconds;
    times.count++;
    if (format === 'terminal') await print(latencyLine(times, format));
    await sleep(BETWEEN_PINGS_MS);
  } while (performance.now() < end);
  await print(latencyLine(times, format));
}

function latencyLine(
  { min, max, total, count }: Record<'min' | 'max' | 'total' | 'count', number>,
  format: OutputStyle['format'],
): string {
  const mean = (total / count).toFixed(2);
  if (format === 'terminal')
    return `${REWRITE_LINE}min: ${min}, max: ${max}, avg: ${mean} (${count} samples)`;
  if (format.endsWith('json')) return `{"min": ${min}, "max": ${max}, "avg": ${mean}, "count": ${count}}\n`;
  return `${[min, max, mean, count].join(format === 'csv' ? ',' : ' ')}\n`;
}

async function timedCall(session: Session, command: string): Promise<TimedReply> {
  const link = await session.connect();
  const start = performance.now();
  return { reply: await link.call(command), milliseconds: performance.now() - start };
}

/** If the connection is lost, it waits for the server to come back. */
async function callPatiently(session: Session, command: string): Promise<TimedReply> {
  for (let failures = 0; ; failures++) {
    try {
      return await timedCall(session, command);
    } catch (error) {
      if (session.isConnected) throw error;
      if (failures === 0) warn(`${messageOf(error)}; reconnecting`);
      await sleep(RECONNECT_MS);
    }
  }
}
