import { Queue, Worker } from 'bullmq';
import { probe } from '../support/probe';
import { inTurn, median, medians, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';

const MEASURES = {
  firstReply: 'Import to first reply, ms',
  furtherEngine: 'A further engine to its first reply, ms',
  kilobytes: 'A further engine, KB',
  sets: 'SET calls/s',
  gets: 'GET calls/s',
};
const BULLMQ = 'BullMQ jobs/s';
const WARM_UP_JOBS = 20_000;
const JOBS = 20_000;
const BATCH = 500;

/** From adding the first job to completing the last, with one worker that takes 50 at a time. */
async function jobsPerSecond({ port }: Server, count: number): Promise<number> {
  const connection = { host: '127.0.0.1', port };
  const queue = new Queue('jobs', { connection, defaultJobOptions: { removeOnComplete: true } });
  const worker = new Worker('jobs', async ({ data }) => data, { connection, concurrency: 50 });
  try {
    await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
    let left = count;
    const done = new Promise<void>((resolve, reject) => {
      worker.on('error', reject).on('completed', () => --left === 0 && resolve());
    });
    const start = performance.now();
    for (let from = 0; from < count; from += BATCH)
      await queue.addBulk(
        Array.from({ length: BATCH }, (_, i) => ({ name: 'echo', data: { id: from + i } })),
      );
    await done;
    return (count / (performance.now() - start)) * 1000;
  } finally {
    await Promise.all([worker.close(), queue.close()]);
  }
}

async function warmJobsPerSecond(server: Server): Promise<number> {
  await jobsPerSecond(server, WARM_UP_JOBS);
  return jobsPerSecond(server, JOBS);
}

function row(measure: string, against: string, ours: number, theirs: number): Row {
  return { Measure: measure, Russet: ours, Peer: theirs, Ratio: times(ours / theirs), Against: against };
}

export const embedding: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  const measures = Object.entries(MEASURES).filter(([, name]) => only.test(name));
  if (measures.length > 0) {
    const [ours, theirs] = (
      await inTurn(runs, ['russet', 'ioredis-mock'], (name) => probe('embedded', name))
    ).map(medians);
    rows.push(...measures.map(([figure, name]) => row(name, 'ioredis-mock', ours[figure], theirs[figure])));
  }
  if (only.test(BULLMQ)) {
    const rates = await inTurn(runs, [RUSSET, peer], (program) => Server.with(program, warmJobsPerSecond));
    rows.push(row(BULLMQ, 'the peer server', median(rates[0]), median(rates[1])));
  }
  return rows;
};
