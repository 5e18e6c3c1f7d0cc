// A HyperLogLog as Redis keeps it in a string. The top bit of the count marks it as stale.
//
//     | "HYLL" | 0 dense, 1 sparse | 00 00 00 | cached count: u64 LE | registers (dense.ts or sparse.ts) |

import type { ByteRange } from '../bits/bits';
import { readInt32, readInt64, writeInt32, writeInteger } from '../byte-order';
import { INT64_MIN, type Int64, narrow } from '../int64';
import type { Growable, Slice } from '../slice';
import { DENSE_BYTES, denseMergeInto, densePack, denseRaise, denseTally } from './dense';
import { estimate } from './estimate';
import { HLL_REGISTERS, INDEX_BITS, observe } from './hash';
import { Registers } from './registers';
import {
  HEADER_SIZE,
  type Run,
  sparseMergeInto,
  sparseRaise,
  sparseRuns,
  sparseTally,
  writeRun,
} from './sparse';

/** "HYLL" */
const MAGIC = 0x4c4c5948;
const ENCODING = 4;
const DENSE = 0;
const SPARSE = 1;
const COUNT = 8;
const STALE_BYTE = 15;
const STALE = 0x80;
const DENSE_SIZE = HEADER_SIZE + DENSE_BYTES;

export interface HyperLogLogDescription {
  encoding: 'dense' | 'sparse';
  size: number;
  /** Null while it is stale. */
  cachedCount: number | null;
  estimate: number;
  /** How many registers hold 0, 1, and so on up to the highest. */
  histogram: number[];
  /** Empty for a dense sketch. */
  runs: Run[];
}

const histogram = new Int32Array(64);

/** Makes `target` an empty, sparse sketch. */
export function hllInit(target: Growable): void {
  target.resize(HEADER_SIZE + 2);
  const { bytes, start } = target;
  writeInt32(bytes, start, MAGIC);
  writeInt32(bytes, start + ENCODING, SPARSE);
  writeInteger(bytes, start + COUNT, 8, 0);
  writeRun(bytes, start + HEADER_SIZE, 0, HLL_REGISTERS);
  markStale(target);
}

/** Checks the header. Bad sparse runs show later, as a `CorruptDataError` from whatever walks them. */
export function isHll({ bytes, start, end }: ByteRange): boolean {
  if (end - start < HEADER_SIZE || readInt32(bytes, start) !== MAGIC) return false;
  return bytes[start + ENCODING] === DENSE ? end - start === DENSE_SIZE : bytes[start + ENCODING] === SPARSE;
}

export function hllIsDense({ bytes, start }: ByteRange): boolean {
  return bytes[start + ENCODING] === DENSE;
}

/** Throws `CorruptDataError` unless a sparse sketch's runs cover exactly its registers. */
export function validateHllRuns(sketch: ByteRange): void {
  if (!hllIsDense(sketch)) sparseTally(sketch, histogram);
}

function markStale({ bytes, start }: ByteRange): void {
  bytes[start + STALE_BYTE] |= STALE;
}

export function hllToDense(sketch: Growable): void {
  const registers = new Registers();
  hllMergeInto(sketch, registers);
  storeDense(sketch, registers);
}

function storeDense(sketch: Growable, registers: Registers): void {
  sketch.resize(DENSE_SIZE);
  sketch.bytes[sketch.start + ENCODING] = DENSE;
  densePack(sketch.bytes, sketch.start + HEADER_SIZE, registers);
}

function raise(sketch: Growable, index: number, rank: number, sparseMaxBytes: number): boolean {
  if (!hllIsDense(sketch)) {
    const outcome = sparseRaise(sketch, index, rank, sparseMaxBytes);
    if (outcome !== 'outgrown') return outcome === 'raised';
    hllToDense(sketch);
  }
  return denseRaise(sketch.bytes, sketch.start + HEADER_SIZE, index, rank);
}

/** Returns whether a register changed. A sparse sketch turns dense rather than pass `sparseMaxBytes`. */
export function hllAdd(sketch: Growable, element: Slice, sparseMaxBytes: number): boolean {
  const observed = observe(element);
  const changed = raise(sketch, observed & (HLL_REGISTERS - 1), observed >> INDEX_BITS, sparseMaxBytes);
  if (changed) markStale(sketch);
  return changed;
}

/** Raises each of `registers` to the sketch's. */
export function hllMergeInto(sketch: ByteRange, registers: Registers): void {
  if (hllIsDense(sketch)) denseMergeInto(sketch.bytes, sketch.start + HEADER_SIZE, registers);
  else sparseMergeInto(sketch, registers);
}

/** A sketch's 16,384 registers, a byte apiece. */
export function hllRegistersOf(sketch: ByteRange): Uint8Array {
  const registers = new Registers();
  hllMergeInto(sketch, registers);
  return new Uint8Array(HLL_REGISTERS).map((_, index) => registers.get(index));
}

/** Stores `registers`, which the sketch's own must have been merged into. */
export function hllStoreUnion(
  sketch: Growable,
  registers: Registers,
  dense: boolean,
  sparseMaxBytes: number,
): void {
  const first = registers.nextUsed(0);
  for (let index = first; !dense && index < HLL_REGISTERS; index = registers.nextUsed(index + 1)) {
    dense = sparseRaise(sketch, index, registers.get(index), sparseMaxBytes, index > first) === 'outgrown';
  }
  if (dense) storeDense(sketch, registers);
  markStale(sketch);
}

function tallied(): Int64 {
  const count = estimate(histogram);
  if (Number.isSafeInteger(count)) return count;
  // Only forged registers get this far. Out of range, x86 converts to the lowest integer.
  return count < 2 ** 63 ? narrow(BigInt(count)) : INT64_MIN;
}

/** Estimates afresh, without the cache. */
export function hllEstimate(sketch: ByteRange): Int64 {
  histogram.fill(0);
  if (hllIsDense(sketch)) denseTally(sketch.bytes, sketch.start + HEADER_SIZE, histogram);
  else sparseTally(sketch, histogram);
  return tallied();
}

export function hllEstimateRegisters(registers: Registers): Int64 {
  histogram.fill(0);
  registers.tally(histogram);
  return tallied();
}

export function hllCachedCount({ bytes, start }: ByteRange): Int64 | undefined {
  return bytes[start + STALE_BYTE] & STALE ? undefined : readInt64(bytes, start + COUNT);
}

export function hllCacheCount({ bytes, start }: ByteRange, count: Int64): void {
  writeInteger(bytes, start + COUNT, 8, count);
}

/** The layout as plain data. */
export function describeHll(sketch: ByteRange): HyperLogLogDescription {
  const dense = hllIsDense(sketch);
  const cached = hllCachedCount(sketch);
  const count = Number(hllEstimate(sketch));
  const counts = Array.from(histogram);
  while (counts.at(-1) === 0) counts.pop();
  return {
    encoding: dense ? 'dense' : 'sparse',
    size: sketch.end - sketch.start,
    cachedCount: cached === undefined ? null : Number(cached),
    estimate: count,
    histogram: counts,
    runs: dense ? [] : sparseRuns(sketch),
  };
}
