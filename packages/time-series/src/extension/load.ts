// Reads what save.ts describes. Whatever follows from the samples is worked out from them, not believed.

import type { Heap, Int64, Slice } from '@russet/bytes/internals';
import { type ModuleReader, RdbError } from '@russet/rdb';
import type { Chunk } from '../chunks/chunk';
import { ChunkList } from '../chunks/chunk-list';
import { GorillaChunk } from '../chunks/gorilla';
import { PlainChunk, SAMPLE_BYTES } from '../chunks/plain';
import type { Area } from '../query/area';
import { AGGREGATORS } from '../query/tally';
import { type Bucket, Rule } from '../rule';
import { DUPLICATE_POLICIES, MAX_CHUNK_SIZE } from '../series';
import { END_OF_TIME } from '../time';
import { NAN_VERSION, NO_BUCKET, UNCOMPRESSED } from './save';
import { StoredSeries } from './stored-series';

const OLDEST_VERSION = 7;
const IGNORE_VERSION = 8;
/** Late samples stretch a chunk past the size that can be asked for, but not far. */
const MAX_CHUNK_BYTES = 4 * MAX_CHUNK_SIZE;
/** About the most that V8 takes for each item that is read. */
const OBJECT_BYTES_PER_ITEM = 80;

export function load(input: ModuleReader, heap: Heap): StoredSeries {
  const { version } = input;
  if (version < OLDEST_VERSION)
    throw new RdbError(
      'unsupported',
      `a time series has version ${version}, below ${OLDEST_VERSION}: load and save it with Redis 8 first`,
    );
  const key = input.view().latin1();
  const retention = time(input);
  const chunkSize = count(input, MAX_CHUNK_SIZE);
  const isCompressed = (count(input, 2 ** 31) & UNCOMPRESSED) === 0;
  input.unsigned();
  input.double();
  input.unsigned();
  const policy = DUPLICATE_POLICIES[count(input, DUPLICATE_POLICIES.length) - 1];
  const source = count(input, 1) ? input.view().latin1() : undefined;
  const ignoreTime = version < IGNORE_VERSION ? 0 : time(input);
  const ignoreValue = version < IGNORE_VERSION ? 0 : input.double();
  const labels = Array.from({ length: items(input, heap, 2) * 2 }, () => input.view().latin1());
  const rules = Array.from({ length: items(input, heap, 6) }, () => loadRule(input)).reverse();
  demand(chunkSize >= SAMPLE_BYTES && ignoreValue >= 0, 'an option is out of range');
  demand(source === undefined || rules.length === 0, 'a compaction has rules of its own');
  demand(new Set(rules.map(({ target }) => target)).size === rules.length, 'two rules have one target');
  const series = new StoredSeries(loadChunks(input, heap, isCompressed, chunkSize));
  if (rules.length > 0) series.rules = rules;
  return Object.assign(series, { key, retention, policy, source, ignoreTime, ignoreValue, labels });
}

function loadChunks(input: ModuleReader, heap: Heap, isCompressed: boolean, chunkSize: number): ChunkList {
  const chunks: Chunk[] = [];
  try {
    for (let left = items(input, heap, 4); left > 0; left--) {
      const previous = chunks.at(-1);
      const chunk = isCompressed ? loadGorilla(input, heap) : loadPlain(input, heap);
      if (previous?.count === 0) chunks.pop();
      if (chunk.count > 0 || chunks.length === 0) chunks.push(chunk);
      demand(!previous?.count || chunk.count === 0 || previous.lastTime < chunk.firstTime, 'chunks overlap');
    }
  } catch (error) {
    for (const chunk of chunks) chunk.free();
    throw error;
  }
  // A copy has no spare room.
  return new ChunkList(heap, isCompressed, chunkSize, chunks.length > 0 ? [...chunks] : undefined);
}

function loadPlain(input: ModuleReader, heap: Heap): Chunk {
  input.unsigned();
  const samples = count(input, MAX_CHUNK_BYTES);
  const data = chunkBytes(input, count(input, MAX_CHUNK_BYTES), Math.max(samples, 1) * SAMPLE_BYTES);
  return whole(new PlainChunk(heap, data.length), (chunk) => chunk.restore(data, samples));
}

function loadGorilla(input: ModuleReader, heap: Heap): Chunk {
  const size = count(input, MAX_CHUNK_BYTES);
  const samples = count(input, size * 4 + 1);
  const bits = count(input, size * 8);
  const first = BigInt(input.unsigned());
  const firstTime = time(input);
  for (let i = 0; i < 5; i++) input.unsigned();
  const data = chunkBytes(input, size, 0);
  const chunk = new GorillaChunk(heap, size);
  if (samples === 0) return chunk;
  chunk.firstTime = firstTime;
  chunk.firstHigh = Number(BigInt.asIntN(32, first >> 32n));
  chunk.firstLow = Number(BigInt.asIntN(32, first));
  return whole(chunk, () => chunk.restore(data, samples, bits));
}

function chunkBytes(input: ModuleReader, size: number, used: number): Slice {
  const data = input.view();
  demand(data.length === size && used <= size, 'a chunk is not of its stated size');
  return data;
}

function whole<Kind extends Chunk>(chunk: Kind, restore: (chunk: Kind) => boolean): Kind {
  if (restore(chunk)) return chunk;
  chunk.free();
  throw new Error('the samples of a chunk are damaged or out of order');
}

function loadRule(input: ModuleReader): Rule<string> {
  const target = input.view().latin1();
  const duration = time(input);
  const align = time(input);
  const aggregator = AGGREGATORS[count(input, AGGREGATORS.length) - 1];
  const start = input.unsigned();
  demand(duration > 0 && aggregator !== undefined, 'a rule has no bucket length or no aggregator');
  demand(start <= END_OF_TIME || start === NO_BUCKET, "a rule's bucket is out of range");
  const rule = new Rule(target, aggregator, duration, align);
  const bucket = rule.bucketAt(start === NO_BUCKET ? 0 : start);
  bucket.hasValues = input.version < NAN_VERSION || count(input, 1) === 1;
  loadBucket(input, bucket);
  if (start !== NO_BUCKET) rule.open = bucket;
  return rule;
}

function loadBucket(input: ModuleReader, { aggregator, tally, area, hasValues }: Bucket): void {
  // Where the state has no count, it matters only whether that is 0.
  tally.count = hasValues ? 1 : 0;
  switch (aggregator) {
    case 'min':
    case 'max':
    case 'range': {
      const [greatest, least] = [input.double(), input.double()];
      if (hasValues) Object.assign(tally, { greatest, least });
      break;
    }
    case 'avg':
      tally.sum = input.double();
      tally.count = input.double();
      if (count(input, 1)) [tally.mean, tally.sum] = [tally.sum, Number.POSITIVE_INFINITY];
      break;
    case 'first':
      tally.first = input.double();
      tally.count = 1 - count(input, 1);
      break;
    case 'std.p':
    case 'std.s':
    case 'var.p':
    case 'var.s':
      tally.sum = input.double();
      tally.squares = input.double();
      tally.count = tallied(input);
      break;
    case 'twa':
      loadArea(input, area as Area);
      break;
    case 'countnan':
      tally.nans = input.double();
      break;
    default:
      tally[aggregator === 'countall' ? 'count' : aggregator] = input.double();
  }
}

function loadArea(input: ModuleReader, area: Area): void {
  area.area = input.double();
  area.time = input.unsigned();
  area.value = input.double();
  area.entry = input.unsigned();
  area.exit = input.unsigned();
  area.firstTime = input.unsigned();
  area.lastTime = input.unsigned();
  area.hasPrevious = input.unsigned() === 0;
  area.count = tallied(input);
  input.unsigned();
}

/** The length of a list whose members are at least `each` items. */
function items(input: ModuleReader, heap: Heap, each: number): number {
  const length = count(input, input.remaining / 2 / each);
  heap.ensureObjectRoom(length * each * OBJECT_BYTES_PER_ITEM);
  return length;
}

/** A number of samples, which must be able to go on growing. */
function tallied(input: ModuleReader): number {
  return Math.min(Number(input.unsigned()), 2 ** 52);
}

function count(input: ModuleReader, most: number): number {
  return Number(upTo(input, most));
}

function time(input: ModuleReader): Int64 {
  return upTo(input, END_OF_TIME);
}

function upTo(input: ModuleReader, most: Int64): Int64 {
  const value = input.unsigned();
  if (value > most) throw new Error(`the number ${value} is out of range`);
  return value;
}

function demand(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}
