import { setTimeout as sleep } from 'node:timers/promises';
import { padded } from '../support/load';
import { VALUE } from '../support/loads';
import { inTurn, median, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';

const COUNT = 1e6;
const MEGABYTE = 2 ** 20;

const SHAPES: Record<string, (i: number) => (string | number)[]> = {
  'String of 16 + 16 bytes': (i) => ['SET', `key:${padded(i)}`, VALUE],
  'Hash of four fields': (i) => [
    'HSET',
    `key:${padded(i)}`,
    'name',
    `user${i}`,
    'email',
    `user${i}@example.com`,
    'age',
    i % 90,
    'city',
    'Lisbon',
  ],
  'Sorted-set member of 16 bytes': (i) => ['ZADD', 'zset', (i * 7919) % COUNT, `key:${padded(i)}`],
};

/** Waits until the server has stopped giving memory back. */
async function settledResidentBytes(server: Server): Promise<number> {
  for (let previous = Number.POSITIVE_INFINITY, cpu = 0; ; ) {
    await sleep(1000);
    const [resident, cpuNow] = [server.residentBytes(), await server.cpuMicroseconds()];
    if (resident > previous - MEGABYTE && cpuNow - cpu < 100_000) return resident;
    [previous, cpu] = [resident, cpuNow];
  }
}

/** The growth in resident memory from a freshly started server, so the cost of compiling the commands counts too. */
export const memory: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  for (const [name, commandAt] of Object.entries(SHAPES).filter(([name]) => only.test(name))) {
    const results = await inTurn(runs, [RUSSET, peer], (program) =>
      Server.with(program, async (server) => {
        const before = await settledResidentBytes(server);
        await server.fill(COUNT, commandAt);
        return ((await settledResidentBytes(server)) - before) / COUNT;
      }),
    );
    const [ours, theirs] = results.map(median);
    rows.push({
      'A million of': name,
      'Bytes each': ours,
      'Peer bytes each': theirs,
      Ratio: times(ours / theirs),
    });
  }
  return rows;
};

const CAPACITY_KEYS = 6.2e6;
const CAPACITY_VALUE = 1024;

export const capacity: Section = () =>
  Server.with(RUSSET, async (server) => {
    const rows: Row[] = [];
    const record = async (stage: string) => {
      const resident = (await settledResidentBytes(server)) / MEGABYTE;
      const keys = Number(await server.client.call('DBSIZE'));
      rows.push({
        Stage: stage,
        Keys: keys,
        'Data MB': Number(await server.info('used_memory')) / MEGABYTE,
        'Resident MB': resident,
      });
    };
    await record('Started');
    for (let part = 0; part < 100; part++)
      await server.client.call('DEBUG', 'POPULATE', CAPACITY_KEYS / 100, `part${part}`, CAPACITY_VALUE);
    await record('Filled with values of 1 KB');
    await server.fill(CAPACITY_KEYS / 10, (i) => {
      const tenKeys = Array.from({ length: 10 }, (_, j) => `part${i % 100}:${Math.floor(i / 100) * 10 + j}`);
      return ['DEL', ...tenKeys.slice(1)];
    });
    await record('Nine keys in ten deleted');
    await server.client.call('FLUSHALL');
    await record('After FLUSHALL');
    return rows;
  });
