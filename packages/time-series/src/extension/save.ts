/*
 * Redis's layout, version 9. u is an unsigned item, d a double and s a string.
 *
 *     s key, u retention, u chunk size, u encoding, u last time, d last value, u samples, u duplicate policy
 *     u 0, or u 1 and s source key
 *     u and d: the limits of IGNORE
 *     u labels, each s name and s value
 *     u rules, each: s target, u bucket length, u alignment, u aggregator, u start of the open bucket,
 *         u whether that has values, and the aggregator's state
 *     u chunks, each
 *         uncompressed: u first time, u samples, u size, s
 *         compressed: u size, u samples, u bits, u first value, u first time, u last time, u last gap,
 *             u last value, u leading zeros, u trailing zeros, s
 */

import { type Int64, narrow, Slice } from '@russet/bytes/internals';
import type { ModuleImage, ModuleWriter } from '@russet/rdb';
import type { Chunk } from '../chunks/chunk';
import { ChunkImage } from '../chunks/chunk-list';
import { GorillaChunk } from '../chunks/gorilla';
import type { Area } from '../query/area';
import { AGGREGATORS } from '../query/tally';
import type { Bucket, Rule } from '../rule';
import { DUPLICATE_POLICIES } from '../series';
import type { StoredSeries } from './stored-series';

export const UNCOMPRESSED = 1;
export const COMPRESSED = 2;
/** In place of the start of a bucket. */
export const NO_BUCKET = 0xffff_ffff_ffff_ffffn;
/** The first version that knew of NaN, and so of buckets without values. */
export const NAN_VERSION = 9;

const SLICE_BYTES = 32 * 1024;
/** Beside its bytes, a chunk's fields are about this much work. */
const CHUNK_WORK_BYTES = 256;

type Output = Pick<ModuleWriter, 'unsigned' | 'double' | 'string' | 'isDump'>;

export function save(series: StoredSeries, output: Output): void {
  output.string(series.keyBytes);
  saveHead(series, output);
  for (const chunk of series.samples.chunks) saveChunk(chunk, output);
}

export function imageOf(series: StoredSeries): ModuleImage {
  const { keyBytes } = series;
  const head: ((output: Output) => void)[] = [];
  saveHead(series, {
    isDump: false,
    unsigned: (value) => head.push((output) => output.unsigned(value)),
    double: (value) => head.push((output) => output.double(value)),
    string: (value) => head.push((output) => output.string(value)),
  });
  const chunks = new ChunkImage(series.samples);
  return {
    *write(output) {
      output.string(keyBytes);
      for (const item of head) item(output);
      let work = 0;
      const write = (chunk: Chunk) => {
        saveChunk(chunk, output);
        work += chunk.size + CHUNK_WORK_BYTES;
      };
      while (chunks.readNext(write)) {
        if (work < SLICE_BYTES) continue;
        work = 0;
        yield;
      }
    },
    close: () => chunks.close(),
  };
}

/** All between the key and the chunks. */
export function saveHead(series: StoredSeries, output: Output): void {
  const { samples, policy, labels } = series;
  const source = output.isDump ? undefined : series.source;
  const rules = output.isDump ? [] : series.rules;
  unsigneds(
    output,
    series.retention,
    samples.chunkSize,
    samples.isCompressed ? COMPRESSED : UNCOMPRESSED,
    series.lastTime,
  );
  output.double(samples.last.lastValue);
  unsigneds(output, samples.count, policy === undefined ? 0 : DUPLICATE_POLICIES.indexOf(policy) + 1);
  output.unsigned(source === undefined ? 0 : 1);
  if (source !== undefined) output.string(Slice.fromLatin1(source));
  output.unsigned(series.ignoreTime);
  output.double(series.ignoreValue);
  output.unsigned(labels.length / 2);
  for (const text of labels) output.string(Slice.fromLatin1(text));
  output.unsigned(rules.length);
  // Loading turns the list round, as in Redis.
  for (const rule of [...rules].reverse()) saveRule(rule, output);
  output.unsigned(samples.chunks.length);
}

export function saveChunk(chunk: Chunk, output: Output): void {
  if (chunk instanceof GorillaChunk) {
    unsigneds(output, chunk.size, chunk.count, chunk.bits, joined(chunk.firstHigh, chunk.firstLow));
    unsigneds(output, chunk.firstTime, chunk.lastTime, chunk.gap, joined(chunk.high, chunk.low));
    unsigneds(output, chunk.leading, chunk.trailing);
  } else {
    unsigneds(output, chunk.firstTime, chunk.count, chunk.size);
  }
  output.string(chunk.toBytes());
}

function saveRule(rule: Rule<string>, output: Output): void {
  const { target, duration, align, aggregator, open } = rule;
  output.string(Slice.fromLatin1(target));
  unsigneds(output, duration, align, AGGREGATORS.indexOf(aggregator) + 1);
  unsigneds(output, open?.start ?? NO_BUCKET, open?.hasValues ? 1 : 0);
  saveBucket(open ?? rule.bucketAt(0), output);
}

function saveBucket({ aggregator, tally, area }: Bucket, output: Output): void {
  const { count } = tally;
  switch (aggregator) {
    case 'min':
    case 'max':
    case 'range':
      output.double(aggregator === 'min' || count === 0 ? -Number.MAX_VALUE : tally.greatest);
      output.double(aggregator === 'max' || count === 0 ? Number.MAX_VALUE : tally.least);
      break;
    case 'avg':
      output.double(tally.mean ?? tally.sum);
      output.double(count);
      output.unsigned(tally.mean === undefined ? 0 : 1);
      break;
    case 'first':
      output.double(tally.first);
      output.unsigned(count === 0 ? 1 : 0);
      break;
    case 'std.p':
    case 'std.s':
    case 'var.p':
    case 'var.s':
      output.double(tally.sum);
      output.double(tally.squares);
      output.unsigned(count);
      break;
    case 'twa':
      saveArea(area as Area, output);
      break;
    default:
      output.double(tally.result(aggregator));
  }
}

function saveArea(area: Area, output: Output): void {
  output.double(area.area);
  output.unsigned(area.time);
  output.double(area.value);
  unsigneds(
    output,
    area.entry,
    area.exit,
    area.firstTime,
    area.lastTime,
    area.hasPrevious ? 0 : 1,
    area.count,
    0,
  );
}

function unsigneds(output: Output, ...values: Int64[]): void {
  for (const value of values) output.unsigned(value);
}

function joined(high: number, low: number): Int64 {
  return narrow((BigInt(high >>> 0) << 32n) + BigInt(low >>> 0));
}
