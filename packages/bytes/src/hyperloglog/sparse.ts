// Runs of equal registers, which together cover all 16,384. Anyone can SET such bytes, so every walk
// checks them as it goes.
//
//     00nnnnnn            n + 1 zeros
//     01nnnnnn nnnnnnnn   n + 1 zeros, for more than 64
//     1vvvvvnn            n + 1 registers that hold v + 1

import type { ByteRange } from '../bits/bits';
import { CorruptDataError } from '../invariant';
import { copyBytes, type Growable } from '../slice';
import { HLL_REGISTERS } from './hash';
import type { Registers } from './registers';

export const HEADER_SIZE = 16;

const LONG_ZEROS = 0x40;
const VALUES = 0x80;
const MAX_SHORT_ZEROS = 64;
const MAX_VALUE = 32;
const MAX_VALUE_RUN = 4;
/** In a sketch this long, most runs of zeros are short. */
const CROWDED_BYTES = 600;
/** How many runs an update tidies, from the one before it. */
const JOIN_STEPS = 5;

/** The registers that a one-byte run covers. The head of a longer one counts for more than there are. */
const SHORT_LENGTHS = new Uint16Array(256).map((_, head) =>
  runSize(head) === 2 ? HLL_REGISTERS : head < VALUES ? head + 1 : (head & 3) + 1,
);

export interface Run {
  offset: number;
  size: number;
  length: number;
  value: number;
}

function corrupt(): never {
  throw new CorruptDataError('Invalid HyperLogLog: its runs do not cover 16384 registers');
}

function runSize(head: number): number {
  return (head & 0xc0) === LONG_ZEROS ? 2 : 1;
}

function runValue(head: number): number {
  return head < VALUES ? 0 : ((head >> 2) & 31) + 1;
}

function runLength(bytes: Uint8Array, at: number, end: number): number {
  const head = bytes[at];
  if (head >= VALUES) return (head & 3) + 1;
  if (head < LONG_ZEROS) return head + 1;
  // A run cut short ends in the zero byte that follows every string in Redis.
  return (((head & 0x3f) << 8) | (at + 1 < end ? bytes[at + 1] : 0)) + 1;
}

/** Writes nothing for a length of 0. Returns the offset after the run. */
export function writeRun(bytes: Uint8Array, at: number, value: number, length: number): number {
  if (length === 0) return at;
  if (length > MAX_SHORT_ZEROS) bytes[at++] = LONG_ZEROS | ((length - 1) >> 8);
  bytes[at] = value === 0 ? length - 1 : VALUES | ((value - 1) << 2) | (length - 1);
  return at + 1;
}

/** The runs as they stand, even if they cover too few registers or too many. */
export function sparseRuns({ bytes, start, end }: ByteRange): Run[] {
  const runs: Run[] = [];
  for (let at = start + HEADER_SIZE; at < end; at += runSize(bytes[at])) {
    const head = bytes[at];
    runs.push({
      offset: at - start,
      size: runSize(head),
      length: runLength(bytes, at, end),
      value: runValue(head),
    });
  }
  return runs;
}

export function sparseTally({ bytes, start, end }: ByteRange, histogram: Int32Array): void {
  let covered = 0;
  for (let at = start + HEADER_SIZE; at < end && covered <= HLL_REGISTERS; at += runSize(bytes[at])) {
    const length = runLength(bytes, at, end);
    histogram[runValue(bytes[at])] += length;
    covered += length;
  }
  if (covered !== HLL_REGISTERS) corrupt();
}

export function sparseMergeInto({ bytes, start, end }: ByteRange, registers: Registers): void {
  let index = 0;
  for (let at = start + HEADER_SIZE; at < end; at += runSize(bytes[at])) {
    const value = runValue(bytes[at]);
    const next = index + runLength(bytes, at, end);
    if (next > HLL_REGISTERS) corrupt();
    for (; value > 0 && index < next; index++) registers.raise(index, value);
    index = next;
  }
  if (index !== HLL_REGISTERS) corrupt();
}

/** Where `locate` found a register. Offsets are from the start of the sketch. */
const found = { run: 0, previousRun: 0, registersBefore: 0, beforePreviousRun: 0 };

/** With `resumes`, it goes on from the run before the one that it last found. */
function locate(sketch: ByteRange, wanted: number, resumes: boolean): void {
  const { bytes, start, end } = sketch;
  const isCrowded = end - start > CROWDED_BYTES;
  let previous = start + (resumes ? found.previousRun : HEADER_SIZE);
  let index = resumes ? wanted - found.beforePreviousRun : wanted;
  for (let at = previous; at < end; ) {
    // Four short runs at a time, since a branch on each run's kind is often mispredicted.
    for (; isCrowded && at + 4 < end; at += 4) {
      const four =
        SHORT_LENGTHS[bytes[at]] +
        SHORT_LENGTHS[bytes[at + 1]] +
        SHORT_LENGTHS[bytes[at + 2]] +
        SHORT_LENGTHS[bytes[at + 3]];
      if (index < four) break;
      index -= four;
      previous = at + 3;
    }
    let length = SHORT_LENGTHS[bytes[at]];
    let next = at + 1;
    if (length === HLL_REGISTERS) {
      if (next === end) break;
      length = (((bytes[at] & 0x3f) << 8) | bytes[next++]) + 1;
    }
    if (index < length) {
      if (resumes && at === previous) {
        locate(sketch, wanted, false);
        return;
      }
      found.beforePreviousRun = at === previous ? 0 : wanted - index - runLength(bytes, previous, end);
      found.run = at - start;
      found.previousRun = previous - start;
      found.registersBefore = index;
      return;
    }
    index -= length;
    previous = at;
    at = next;
  }
  corrupt();
}

const replacement = new Uint8Array(5);

/**
 * Raises a register to `rank` by splitting its run, unless that takes more than a sparse sketch can give.
 * `resumes` says that the last call was for a lower register of the same sketch.
 */
export function sparseRaise(
  sketch: Growable,
  index: number,
  rank: number,
  maxBytes: number,
  resumes = false,
): 'raised' | 'unchanged' | 'outgrown' {
  if (rank > MAX_VALUE) return 'outgrown';
  locate(sketch, index, resumes);
  const { run, previousRun, registersBefore } = found;
  const value = runValue(sketch.bytes[sketch.start + run]);
  if (value >= rank) return 'unchanged';
  const registersAfter = runLength(sketch.bytes, sketch.start + run, sketch.end) - registersBefore - 1;
  let size = writeRun(replacement, 0, value, registersBefore);
  size = writeRun(replacement, size, rank, 1);
  size = writeRun(replacement, size, value, registersAfter);

  const oldSize = runSize(sketch.bytes[sketch.start + run]);
  const oldLength = sketch.end - sketch.start;
  const length = oldLength + size - oldSize;
  if (length > oldLength) {
    if (length > maxBytes) return 'outgrown';
    sketch.resize(length);
  }
  const { bytes, start } = sketch;
  if (size !== oldSize) bytes.copyWithin(start + run + size, start + run + oldSize, start + oldLength);
  copyBytes(replacement, 0, size, bytes, start + run);
  sketch.resize(joinRuns(bytes, start + previousRun, start + length) - start);
  return 'raised';
}

/** Joins neighbours that hold the same value, and returns the new end. */
function joinRuns(bytes: Uint8Array, at: number, end: number): number {
  for (let step = 0; step < JOIN_STEPS && at + 1 < end; step++) {
    const value = runValue(bytes[at]);
    const joinable = value > 0 && value === runValue(bytes[at + 1]);
    const length = joinable ? runLength(bytes, at, end) + runLength(bytes, at + 1, end) : 0;
    if (joinable && length <= MAX_VALUE_RUN) {
      writeRun(bytes, at, value, length);
      bytes.copyWithin(at + 1, at + 2, end--);
    } else {
      at += runSize(bytes[at]);
    }
  }
  return end;
}
