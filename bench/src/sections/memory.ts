import { setTimeout as sleep } from 'node:timers/promises';
import { SHAPES, type Shape, textOf } from '../support/memory-shapes';
import { inTurn, median, medians, type Row, type Section, type Settings, times } from '../support/report';
import { type Program, RUSSET, Server } from '../support/server';

const MEGABYTE = 2 ** 20;

/** Waits until the server has stopped giving memory back. */
async function settledResidentBytes(server: Server): Promise<number> {
  for (let previous = Number.POSITIVE_INFINITY, cpu = 0; ; ) {
    await sleep(1000);
    const [resident, cpuNow] = [server.residentBytes(), await server.cpuMicroseconds()];
    if (resident > previous - MEGABYTE && cpuNow - cpu < 100_000) return resident;
    [previous, cpu] = [resident, cpuNow];
  }
}

/** A figure of Russet's, of the peer's, and of Redis 8.8's if REDIS_SERVER names it. That may be emulated, so it runs once. */
async function besideRedis(
  { peer, runs }: Settings,
  unit: string,
  measure: (program: Program) => Promise<number>,
): Promise<Row> {
  const [ours, theirs] = (await inTurn(runs, [RUSSET, peer], measure)).map(median);
  const { REDIS_SERVER } = process.env;
  const reference = REDIS_SERVER ? await measure([REDIS_SERVER]) : undefined;
  return {
    [unit]: ours,
    'Redis 8.8': reference ?? 'needs REDIS_SERVER',
    'Against 8.8': reference === undefined ? '' : times(ours / reference),
    Peer: theirs,
    'Against the peer': times(ours / theirs),
  };
}

function bytesEach(program: Program, { count, commands }: Shape): Promise<number> {
  return Server.with(program, async (server) => {
    const before = await settledResidentBytes(server);
    const { length } = commands(0);
    await server.fill(count * length, (i) => commands(Math.floor(i / length))[i % length]);
    return ((await settledResidentBytes(server)) - before) / count;
  });
}

/** The growth in resident memory from a freshly started server, so the cost of compiling the commands counts too. */
export const memory: Section = async (settings) => {
  const rows: Row[] = [];
  for (const shape of SHAPES.filter(({ name }) => settings.only.test(name))) {
    const figures = await besideRedis(settings, 'Bytes each', (program) => bytesEach(program, shape));
    rows.push({ Shape: shape.name, Count: shape.count, ...figures });
  }
  return rows;
};

/** Each stage writes 150 MB of new keys, with values of sizes from the first number up to twice that. */
const CHURNS: Record<string, number[]> = {
  'Values of 200 to 400 bytes': [200, 200],
  'Values that grow from 100 bytes to 12 KB': [100, 400, 1500, 6000],
  'Values of 20 to 200 KB': [20_000, 100_000, 20_000, 100_000],
};
const STAGE_BYTES = 150e6;
const SAMPLES_IN_STAGE = 100;

function peakMegabytes(program: Program, stages: number[]): Promise<number> {
  const flags = ['--maxmemory', '100mb', '--maxmemory-policy', 'allkeys-random'];
  return Server.with([...program, ...flags], async (server) => {
    let peak = 0;
    let key = 0;
    for (const size of stages) {
      for (let sample = 0; sample < SAMPLES_IN_STAGE; sample++) {
        const count = Math.ceil(STAGE_BYTES / SAMPLES_IN_STAGE / (size * 1.5));
        await server.fill(count, () => ['SET', `key:${++key}`, textOf(key, size + ((key * 7919) % size))]);
        peak = Math.max(peak, server.residentBytes());
      }
    }
    return peak / MEGABYTE;
  });
}

/** The most resident memory, the empty server's included, while new keys evict old ones at `maxmemory 100mb`. */
export const churn: Section = async (settings) => {
  const rows: Row[] = [];
  for (const [name, stages] of Object.entries(CHURNS).filter(([name]) => settings.only.test(name))) {
    const figures = await besideRedis(settings, 'Peak MB', (program) => peakMegabytes(program, stages));
    rows.push({ Churn: name, ...figures });
  }
  return rows;
};

const BYSTANDERS: Record<string, Parameters<Server['fill']>> = {
  '500,000 hashes': [5e5, (i) => ['HSET', `key:${i}`, 'id', i, 'body', textOf(i, 100)]],
  '200,000 streams': [2e5, (i) => ['XGROUP', 'CREATE', `key:${i}`, 'workers', '$', 'MKSTREAM']],
};

/** What it costs to give the memory of five 10 MB strings back, one at a time, beside much other data. */
export const freeing: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  for (const [name, fill] of Object.entries(BYSTANDERS).filter(([name]) => only.test(name))) {
    const results = await inTurn(runs, [RUSSET, peer], (program) =>
      Server.with(program, async (server) => {
        await server.fill(...fill);
        for (let i = 0; i < 5; i++) await server.client.call('SET', `large:${i}`, textOf(i, 10 * MEGABYTE));
        const resident = await settledResidentBytes(server);
        const before = await server.cpuMicroseconds();
        for (let i = 0; i < 5; i++) {
          await server.client.call('DEL', `large:${i}`);
          await sleep(400);
        }
        const returned = (resident - (await settledResidentBytes(server))) / MEGABYTE;
        return { cpu: ((await server.cpuMicroseconds()) - before) / 1000, returned };
      }),
    );
    const [ours, theirs] = results.map(medians);
    rows.push({
      'Five deletes of 10 MB, beside': name,
      'CPU ms': ours.cpu,
      'Peer CPU ms': theirs.cpu,
      'MB given back': ours.returned,
      'Peer MB given back': theirs.returned,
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
