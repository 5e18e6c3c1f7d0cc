import { setTimeout as sleep } from 'node:timers/promises';
import { measure } from '../support/load';
import { inTurn, medians, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';

const START = 1_767_225_600_000;
const SERIES = 100;
const SAMPLES = 20_000;
const SMALL_KEYS = 200_000;

/** From 0 to 1, and the same in every run. */
const noise = (i: number) => Math.abs(Math.sin(i * 12.9898) * 43_758.5453) % 1;
const wave = (i: number) => 50 + 30 * Math.sin(i / 500) + 4 * noise(i);
const regular = (i: number) => START + i * 10_000;

const SHAPES: Record<string, (i: number) => [time: number, value: number | string]> = {
  'Regular, seldom changing': (i) => [regular(i), noise(i) < 0.99 ? 1 : 0],
  'Regular, a noisy whole number': (i) => [regular(i), Math.round(wave(i))],
  'Regular, a counter': (i) => [regular(i), i * 100 + Math.floor(noise(i) * 100)],
  'Jitter of 10 ms, a noisy whole number': (i) => [
    regular(i) + Math.floor(noise(-i) * 10),
    Math.round(wave(i)),
  ],
  'Regular, noisy with one decimal': (i) => [regular(i), wave(i).toFixed(1)],
};

/** The peer may lack time series, so the yardstick is a stream's nearest command. The key `k` has 20,000 samples. */
const LOADS = [
  { ours: 'TS.ADD new * 1__rand_int__ ON_DUPLICATE LAST', theirs: 'XADD new * v 1', requests: 1e6 },
  { ours: 'TS.INCRBY count 1', theirs: 'XADD new * v 1', requests: 1e6 },
  { ours: 'TS.GET k', theirs: 'XREVRANGE k + - COUNT 1', requests: 1e6 },
  { ours: 'TS.RANGE k - + COUNT 1000', theirs: 'XRANGE k - + COUNT 1000', requests: 5000 },
  { ours: 'TS.RANGE k - + AGGREGATION avg 3600000', theirs: 'XRANGE k - + COUNT 1000', requests: 3000 },
];

function bytesASample(sampleAt: (typeof SHAPES)[string]): Promise<number> {
  return Server.with(RUSSET, async (server) => {
    const before = Number(await server.info('used_memory'));
    await server.fill(SERIES, (key) => ['TS.CREATE', `k${key}`]);
    await server.fill(SAMPLES, (i) => [
      'TS.MADD',
      ...Array.from({ length: SERIES }, (_, key) => [`k${key}`, ...sampleAt(key * SAMPLES + i)]).flat(),
    ]);
    return (Number(await server.info('used_memory')) - before) / (SERIES * SAMPLES);
  });
}

function bytesASmallKey(): Promise<{ resident: number; counted: number }> {
  return Server.with(RUSSET, async (server) => {
    const before = server.residentBytes();
    await server.fill(SMALL_KEYS, (i) => [
      'TS.ADD',
      `k${i}`,
      START,
      1,
      'LABELS',
      'kind',
      'cpu',
      'host',
      `h${i}`,
    ]);
    await sleep(2000);
    const counted = Number(await server.client.call('MEMORY', 'USAGE', `k${SMALL_KEYS - 1}`));
    return { resident: (server.residentBytes() - before) / SMALL_KEYS, counted };
  });
}

async function microsecondsOf(server: Server, side: 'ours' | 'theirs', loads: typeof LOADS) {
  await server.fill(SAMPLES, (i) => {
    const [time, value] = [regular(i), wave(i).toFixed(1)];
    return side === 'ours' ? ['TS.ADD', 'k', time, value] : ['XADD', 'k', time, 'v', value];
  });
  const figures: Record<string, number> = {};
  for (const { ours: name, [side]: line, requests } of loads)
    figures[name] = (await measure(server, { name, command: line.split(' '), requests })).cpuMicroseconds;
  return figures;
}

export const timeSeries: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  for (const [name, sampleAt] of Object.entries(SHAPES).filter(([name]) => only.test(name)))
    rows.push({ Measure: `${name}: a sample`, Bytes: await bytesASample(sampleAt) });
  const small = 'A key of one sample and two labels';
  if (only.test(small)) {
    const { resident, counted } = medians((await inTurn(runs, [RUSSET], bytesASmallKey))[0]);
    rows.push({ Measure: small, Bytes: counted, 'Resident bytes': resident });
  }
  const loads = LOADS.filter(({ ours }) => only.test(ours));
  if (loads.length === 0) return rows;
  const results = await inTurn(runs, [RUSSET, peer], (program) =>
    Server.with(program, (server) => microsecondsOf(server, program === RUSSET ? 'ours' : 'theirs', loads)),
  );
  const [ours, theirs] = results.map(medians);
  for (const { ours: name, theirs: yardstick } of loads)
    rows.push({
      Measure: name,
      'CPU µs': ours[name],
      Ratio: times(ours[name] / theirs[name]),
      "Against the peer's": yardstick,
    });
  return rows;
};
