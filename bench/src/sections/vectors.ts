import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Random } from '@russet/bytes/internals';
import { createEngine } from '@russet/keyspace';
import { vectorSet } from '@russet/vector-set/extension';
import { inTurn, median, type Row, times } from '../support/report';
import type { SizedSettings } from './large-values';

const MAX_VECTORS = 100_000;
const DIMENSIONS = 768;
const VECTORS_PER_CLUSTER = 500;
/** The noise around a cluster's centre, against the spread of the centres. */
const NOISE = 0.7;
const QUERIES = 300;
const COUNT = 10;
const WANTED_RECALL = 0.95;
const EFFORTS = [10, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 100, 130, 160, 200, 300];

type Search = (query: Float32Array) => number[];

interface Contender {
  name: string;
  /** Adds the vectors, with M 16 and an EF of 200, and gives a way to search them at any EF. */
  build(vectors: Float32Array): (effort: number) => Search;
}

const rowOf = (matrix: Float32Array, i: number) => matrix.subarray(i * DIMENSIONS, (i + 1) * DIMENSIONS);

function cpuSeconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** Vectors, and then queries from the same clusters. */
function clustered(size: number): Float32Array[] {
  const random = new Random(1);
  const normal = () => (random.fraction() + random.fraction() + random.fraction() - 1.5) * 2;
  const clusters = Math.ceil(size / VECTORS_PER_CLUSTER);
  const centres = Float32Array.from({ length: clusters * DIMENSIONS }, normal);
  return [size, QUERIES].map((count) => {
    const matrix = new Float32Array(count * DIMENSIONS);
    for (let i = 0; i < count; i++) {
      const centre = rowOf(centres, random.below(clusters));
      for (let j = 0; j < DIMENSIONS; j++) matrix[i * DIMENSIONS + j] = centre[j] + NOISE * normal();
    }
    return matrix;
  });
}

/** Through `call`, so with the parsing of each command and the making of its reply. */
function russet(quantization: string): Contender {
  return {
    name: `Russet ${quantization}`,
    build(vectors) {
      const db = createEngine({ extensions: [vectorSet] });
      for (let i = 0; i < vectors.length / DIMENSIONS; i++)
        db.call('VADD', 'set', 'FP32', rowOf(vectors, i), i, quantization);
      return (effort) => (query) =>
        (db.call('VSIM', 'set', 'FP32', query, 'COUNT', COUNT, 'EF', effort) as string[]).map(Number);
    },
  };
}

function peer(usearch: typeof import('usearch'), kind: 'F32' | 'F16' | 'I8', folder: string): Contender {
  const indexFor = (effort: number) =>
    new usearch.Index(DIMENSIONS, usearch.MetricKind.Cos, usearch.ScalarKind[kind], 16, 200, effort);
  const file = join(folder, kind);
  return {
    name: `usearch ${kind.toLowerCase()}`,
    build(vectors) {
      const built = indexFor(0);
      built.add(
        BigUint64Array.from({ length: vectors.length / DIMENSIONS }, (_, i) => BigInt(i)),
        vectors,
        1,
      );
      built.save(file);
      // An index's EF is fixed when it is made.
      return (effort) => {
        const index = indexFor(effort);
        index.load(file);
        return (query) => Array.from(index.search(query, COUNT, 1).keys, Number);
      };
    },
  };
}

/** The least EF that reaches the recall, or else the greatest. */
function tuned(searchAt: (effort: number) => Search, recallOf: (search: Search) => number) {
  const attempt = (index: number) => {
    const search = searchAt(EFFORTS[index]);
    return { effort: EFFORTS[index], search, recall: recallOf(search) };
  };
  let best = attempt(EFFORTS.length - 1);
  for (let low = 0, high = EFFORTS.length - 1; low < high && best.recall >= WANTED_RECALL; ) {
    const middle = (low + high) >> 1;
    const tried = attempt(middle);
    if (tried.recall < WANTED_RECALL) low = middle + 1;
    else [high, best] = [middle, tried];
  }
  return best;
}

/** On one thread, by CPU time. Recall is against exact cosines of the floats. Over 1x is ahead. */
export async function vectors({ runs, only, elements }: SizedSettings): Promise<Row[]> {
  const usearch = await import('usearch');
  const size = Math.min(elements, MAX_VECTORS);
  const [data, matrix] = clustered(size);
  const queries = Array.from({ length: QUERIES }, (_, i) => rowOf(matrix, i));
  const exact = usearch.exactSearch(data, matrix, DIMENSIONS, COUNT, usearch.MetricKind.Cos, 1).keys;
  const isTrue = (query: number, key: number) =>
    exact.subarray(query * COUNT, (query + 1) * COUNT).includes(BigInt(key));
  const recallOf = (search: Search) =>
    queries.flatMap((query, i) => search(query).filter((key) => isTrue(i, key))).length / (QUERIES * COUNT);

  const folder = mkdtempSync(join(tmpdir(), 'russet-vectors-'));
  const peers = (['F32', 'F16', 'I8'] as const).map((kind) => peer(usearch, kind, folder));
  const results: ({ name: string; seconds: number } & ReturnType<typeof tuned>)[] = [];
  try {
    for (const { name, build } of [russet('Q8'), russet('NOQUANT'), ...peers].filter(({ name }) =>
      only.test(name),
    )) {
      let searchAt!: (effort: number) => Search;
      const seconds = cpuSeconds(() => {
        searchAt = build(data);
      });
      results.push({ name, seconds, ...tuned(searchAt, recallOf) });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }

  const timings = await inTurn(runs, results, async ({ search }) =>
    cpuSeconds(() => [...queries, ...queries, ...queries].map(search)),
  );
  const rates = timings.map((seconds) => (3 * QUERIES) / median(seconds));
  const peerRates = rates.filter(
    (_, i) => results[i].name.startsWith('usearch') && results[i].recall >= WANTED_RECALL,
  );
  return results.map(({ name, seconds, effort, recall }, i) => ({
    Index: name,
    'Adds a second': size / seconds,
    EF: effort,
    'Recall at 10': recall.toFixed(3),
    'Queries a second': rates[i],
    'To the best usearch':
      recall < WANTED_RECALL || peerRates.length === 0 ? '' : times(rates[i] / Math.max(...peerRates)),
  }));
}
