/*
 * Long strings pass through these fixed arrays in chunks. That aligns and pads them and keeps the work in the
 * processor's cache, and V8 leaves out the bounds checks on an array whose length it knows.
 */

import { copyBytes, wordAddressable } from '../slice';

export const CHUNK_BYTES = 8192;
/** Loops take up to eight words a step, so chunks are padded to this. */
const STEP_BYTES = 32;
/** Changes no index that a loop reaches, but shows V8 that the step fits. */
const WITHIN = CHUNK_BYTES / 4 - 4;
const WITHIN_WIDE = CHUNK_BYTES / 4 - 8;

export const operandBytes = wordAddressable(CHUNK_BYTES);
export const resultBytes = wordAddressable(CHUNK_BYTES);
const operand = new Int32Array(operandBytes.buffer);
const result = new Int32Array(resultBytes.buffer);
const repeated = new Int32Array(CHUNK_BYTES / 4);

/** Fills the first `length` bytes of a chunk from a range, and then with `filler`. Returns how many words that makes. */
export function loadChunk(
  chunk: Uint8Array,
  source: Uint8Array,
  from: number,
  to: number,
  length: number,
  filler = 0,
): number {
  const padded = (length + STEP_BYTES - 1) & -STEP_BYTES;
  const copied = copyBytes(source, from, Math.min(to, from + length), chunk, 0);
  if (copied < padded) chunk.fill(filler, copied, padded);
  return padded >> 2;
}

// Each of these folds the first words of the operand into the result.

export function and(words: number): void {
  for (let next = 0; next < words; next += 4) {
    const i = next & WITHIN;
    result[i] &= operand[i];
    result[i + 1] &= operand[i + 1];
    result[i + 2] &= operand[i + 2];
    result[i + 3] &= operand[i + 3];
  }
}

export function or(words: number): void {
  for (let next = 0; next < words; next += 4) {
    const i = next & WITHIN;
    result[i] |= operand[i];
    result[i + 1] |= operand[i + 1];
    result[i + 2] |= operand[i + 2];
    result[i + 3] |= operand[i + 3];
  }
}

export function xor(words: number): void {
  for (let next = 0; next < words; next += 4) {
    const i = next & WITHIN;
    result[i] ^= operand[i];
    result[i + 1] ^= operand[i + 1];
    result[i + 2] ^= operand[i + 2];
    result[i + 3] ^= operand[i + 3];
  }
}

/** Ignores the operand. */
export function invert(words: number): void {
  for (let next = 0; next < words; next += 4) {
    const i = next & WITHIN;
    result[i] = ~result[i];
    result[i + 1] = ~result[i + 1];
    result[i + 2] = ~result[i + 2];
    result[i + 3] = ~result[i + 3];
  }
}

export function andNot(words: number): void {
  for (let i = 0; i < words; i++) result[i] &= ~operand[i];
}

export function notAnd(words: number): void {
  invert(words);
  and(words);
}

/** Keeps the bits that have been seen exactly once since `forgetRepeats`. */
export function onlyOnce(words: number): void {
  for (let i = 0; i < words; i++) {
    repeated[i] |= result[i] & operand[i];
    result[i] = (result[i] | operand[i]) & ~repeated[i];
  }
}

export function forgetRepeats(words: number): void {
  repeated.fill(0, 0, words);
}

export function popcount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The carry of adding three words, bit by bit. */
function majority(a: number, b: number, c: number): number {
  return (a & b) | ((a ^ b) & c);
}

/** Harley and Seal's method: eight words go through carry-save adders, and only the last carry is counted. */
export function countInOperand(words: number): number {
  let eights = 0;
  let fours = 0;
  let twos = 0;
  let ones = 0;
  for (let next = 0; next < words; next += 8) {
    const i = next & WITHIN_WIDE;
    const twosA = majority(operand[i], operand[i + 1], ones);
    ones ^= operand[i] ^ operand[i + 1];
    const twosB = majority(operand[i + 2], operand[i + 3], ones);
    ones ^= operand[i + 2] ^ operand[i + 3];
    const twosC = majority(operand[i + 4], operand[i + 5], ones);
    ones ^= operand[i + 4] ^ operand[i + 5];
    const twosD = majority(operand[i + 6], operand[i + 7], ones);
    ones ^= operand[i + 6] ^ operand[i + 7];
    const foursA = majority(twosA, twosB, twos);
    twos ^= twosA ^ twosB;
    const foursB = majority(twosC, twosD, twos);
    twos ^= twosC ^ twosD;
    eights = (eights + popcount(majority(foursA, foursB, fours))) | 0;
    fours ^= foursA ^ foursB;
  }
  return 8 * eights + 4 * popcount(fours) + 2 * popcount(twos) + popcount(ones);
}

/** How many of the operand's leading bytes lie in whole steps that hold nothing but `filler`, a word. */
export function skipInOperand(words: number, filler: number): number {
  let next = 0;
  for (; next < words; next += 8) {
    const i = next & WITHIN_WIDE;
    const first =
      (operand[i] ^ filler) |
      (operand[i + 1] ^ filler) |
      (operand[i + 2] ^ filler) |
      (operand[i + 3] ^ filler);
    const second =
      (operand[i + 4] ^ filler) |
      (operand[i + 5] ^ filler) |
      (operand[i + 6] ^ filler) |
      (operand[i + 7] ^ filler);
    if ((first | second) !== 0) break;
  }
  return next * 4;
}
