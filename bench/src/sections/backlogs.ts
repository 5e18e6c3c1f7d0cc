import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@russet/resp/client';
import { measure } from '../support/load';
import { inTurn, median, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';

const PUSHES = 30_000;
const SHORT_LIVED_KEYS = 3e6;

/** Each waiter blocks again as soon as it has been served, as a worker does. */
async function pushCost(server: Server, waiterCount: number): Promise<number> {
  const waiters = [];
  while (waiters.length < waiterCount) waiters.push(await connect({ port: server.port }));
  const working = waiters.map(async (waiter) => {
    while (String(await waiter.call('BLPOP', 'jobs', 0)) !== 'jobs,stop');
  });
  while (Number(await server.info('blocked_clients')) < waiterCount) await sleep(10);
  const push = async (count: number, job: string) => {
    for (let i = 0; i < count; i++) await server.client.call('RPUSH', 'jobs', job);
  };
  await push(PUSHES, 'warm up');
  const before = await server.cpuMicroseconds();
  await push(PUSHES, 'job');
  const spent = (await server.cpuMicroseconds()) - before;
  await push(waiterCount, 'stop');
  await Promise.all(working);
  for (const waiter of waiters) waiter.close();
  return spent / PUSHES;
}

async function shareHeld(server: Server): Promise<number> {
  const command = ['SET', 'key:__rand_int__', 'value', 'PX', '100'];
  await measure(server, {
    name: 'SET PX',
    command,
    requests: SHORT_LIVED_KEYS,
    pipeline: 1000,
    keyspace: 2e9,
  });
  return (100 * Number(await server.client.call('DBSIZE'))) / SHORT_LIVED_KEYS;
}

const MEASURES: Record<string, (server: Server) => Promise<number>> = {
  'RPUSH and BLPOP with 10 waiters, CPU µs': (server) => pushCost(server, 10),
  'RPUSH and BLPOP with 2,000 waiters, CPU µs': (server) => pushCost(server, 2000),
  'Keys still held after 3 million `SET … PX 100`, %': shareHeld,
};

export const backlogs: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  for (const [name, take] of Object.entries(MEASURES).filter(([name]) => only.test(name))) {
    const [ours, theirs] = (await inTurn(runs, [RUSSET, peer], (program) => Server.with(program, take))).map(
      median,
    );
    rows.push({ Measure: name, Russet: ours, Peer: theirs, Ratio: times(ours / theirs) });
  }
  return rows;
};
