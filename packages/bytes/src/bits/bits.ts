// Bit 0 is the highest bit of the first byte. Offsets pass 2^32, so they are divided, not shifted.
//
//     | 0 1 2 3 4 5 6 7 | 8 9 10 11 12 13 14 15 | ...

import type { Growable, Slice } from '../slice';

/** Reading needs only the three fields that slices and growable bytes share. */
export type ByteRange = Pick<Slice, 'bytes' | 'start' | 'end'>;

/** Below this many bytes, making a view of words costs more than it saves. */
const WORDS_WORTHWHILE = 128;

export function byteOf(bitOffset: number): number {
  return Math.floor(bitOffset / 8);
}

/** Bits past the end are 0. */
export function getBit({ bytes, start, end }: ByteRange, offset: number): number {
  const at = start + byteOf(offset);
  return at < end ? (bytes[at] >> (~offset & 7)) & 1 : 0;
}

/** The offset must lie within `target`. */
export function setBit({ bytes, start }: ByteRange, offset: number, bit: number): void {
  const at = start + byteOf(offset);
  const mask = 0x80 >> (offset & 7);
  bytes[at] = bit ? bytes[at] | mask : bytes[at] & ~mask;
}

/** Lengthens `target` with zeros, if it is shorter than `length` bytes. */
export function padWithZeros(target: Growable, length: number): void {
  const oldLength = target.end - target.start;
  if (length <= oldLength) return;
  target.resize(length);
  target.bytes.fill(0, target.start + oldLength, target.end);
}

function popcount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The first offset from `at` where a word can start. */
function aligned(bytes: Uint8Array, at: number): number {
  return at + (-(bytes.byteOffset + at) & 3);
}

function wordsOf(bytes: Uint8Array, from: number, to: number): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset + from, (to - from) >> 2);
}

/** The carry of adding three words, bit by bit. */
function majority(a: number, b: number, c: number): number {
  return (a & b) | ((a ^ b) & c);
}

/** Harley and Seal's method: eight words go through carry-save adders, and only the last carry is counted. */
function countInWords(words: Int32Array): number {
  let eights = 0;
  let fours = 0;
  let twos = 0;
  let ones = 0;
  let i = 0;
  for (; i + 8 <= words.length; i += 8) {
    const twosA = majority(ones, words[i], words[i + 1]);
    ones ^= words[i] ^ words[i + 1];
    const twosB = majority(ones, words[i + 2], words[i + 3]);
    ones ^= words[i + 2] ^ words[i + 3];
    const twosC = majority(ones, words[i + 4], words[i + 5]);
    ones ^= words[i + 4] ^ words[i + 5];
    const twosD = majority(ones, words[i + 6], words[i + 7]);
    ones ^= words[i + 6] ^ words[i + 7];
    const foursA = majority(twos, twosA, twosB);
    twos ^= twosA ^ twosB;
    const foursB = majority(twos, twosC, twosD);
    twos ^= twosC ^ twosD;
    eights += popcount(majority(fours, foursA, foursB));
    fours ^= foursA ^ foursB;
  }
  let count = 8 * eights + 4 * popcount(fours) + 2 * popcount(twos) + popcount(ones);
  for (; i < words.length; i++) count += popcount(words[i]);
  return count;
}

function countInBytes(bytes: Uint8Array, from: number, to: number): number {
  let count = 0;
  if (to - from >= WORDS_WORTHWHILE) {
    const firstWord = aligned(bytes, from);
    const words = wordsOf(bytes, firstWord, to);
    count = countInBytes(bytes, from, firstWord);
    count += countInWords(words);
    from = firstWord + words.byteLength;
  }
  for (; from < to; from++) count += popcount(bytes[from]);
  return count;
}

/** The number of ones from bit `first` to bit `last`, which must both lie within `source`, in order. */
export function countBits({ bytes, start }: ByteRange, first: number, last: number): number {
  const firstByte = start + byteOf(first);
  const lastByte = start + byteOf(last);
  const before = bytes[firstByte] & ~(0xff >> (first & 7));
  const after = bytes[lastByte] & (0x7f >> (last & 7));
  return countInBytes(bytes, firstByte, lastByte + 1) - popcount(before) - popcount(after);
}

/** The first offset in [from, to) whose byte is not `filler` (00 or ff), or else `to`. */
function skipBytes(bytes: Uint8Array, from: number, to: number, filler: number): number {
  if (to - from >= WORDS_WORTHWHILE) {
    const firstWord = aligned(bytes, from);
    from = skipBytes(bytes, from, firstWord, filler);
    if (from < firstWord) return from;
    const words = wordsOf(bytes, from, to);
    const fillerWord = filler === 0 ? 0 : -1;
    let skipped = 0;
    while (skipped < words.length && words[skipped] === fillerWord) skipped++;
    from += skipped * 4;
  }
  while (from < to && bytes[from] === filler) from++;
  return from;
}

/** The offset of the first `bit` from `first` to `last`, which must both lie within `source`, or -1. */
export function findBit({ bytes, start }: ByteRange, bit: number, first: number, last: number): number {
  const filler = bit ? 0 : 0xff;
  const end = start + byteOf(last) + 1;
  let at = start + byteOf(first);
  let matches = (bytes[at] ^ filler) & (0xff >> (first & 7));
  if (matches === 0) {
    at = skipBytes(bytes, at + 1, end, filler);
    if (at >= end) return -1;
    matches = bytes[at] ^ filler;
  }
  const offset = (at - start) * 8 + Math.clz32(matches) - 24;
  return offset <= last ? offset : -1;
}
