import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Server } from './server';

/** One redis-benchmark run. `__rand_int__` in the command becomes 12 random digits below `keyspace`. */
export interface Load {
  name: string;
  command: string[];
  requests: number;
  pipeline?: number;
  keyspace?: number;
  prepare?: (server: Server) => Promise<unknown>;
}

export interface Measurement {
  /** Of the server, per command. */
  cpuMicroseconds: number;
  perSecond: number;
  p50Milliseconds: number;
  p99Milliseconds: number;
  p999Milliseconds: number;
}

/** What `__rand_int__` gives for a number. */
export function padded(index: number): string {
  return String(index).padStart(12, '0');
}

export async function measure(
  server: Server,
  { command, requests, pipeline = 32, keyspace = 1e6 }: Load,
): Promise<Measurement> {
  const flags = Object.entries({ p: server.port, c: 50, n: requests, P: pipeline, r: keyspace }).flatMap(
    ([flag, value]) => [`-${flag}`, String(value)],
  );
  const before = await server.cpuMicroseconds();
  const { stdout } = await promisify(execFile)('redis-benchmark', [...flags, ...command], {
    maxBuffer: 2 ** 30,
  });
  const cpuMicroseconds = ((await server.cpuMicroseconds()) - before) / requests;
  const distribution = [...stdout.matchAll(/^([\d.]+)% <= ([\d.]+) milliseconds/gm)].map((match) =>
    match.slice(1).map(Number),
  );
  const percentile = (rank: number) =>
    Math.min(...distribution.filter(([share]) => share >= rank).map(([, time]) => time));
  return {
    cpuMicroseconds,
    perSecond: Number(/throughput summary: ([\d.]+)/.exec(stdout)?.[1]),
    p50Milliseconds: percentile(50),
    p99Milliseconds: percentile(99),
    p999Milliseconds: percentile(99.9),
  };
}
