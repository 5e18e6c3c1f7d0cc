// Austin Appleby's MurmurHash2, in the two widths that Redis's sketches and filters use.

import { readInt32 } from './byte-order';
import { productHigh } from './halves';
import { type Slice, wordsOf } from './slice';
import { int32At } from './words';

/** The halves of the 64-bit multiplier. The low one is also the 32-bit multiplier. */
export const MURMUR_HIGH = 0xc6a4a793 | 0;
export const MURMUR_LOW = 0x5bd1e995;

function wordAt(bytes: Uint8Array, words: DataView | undefined, at: number): number {
  return words === undefined ? readInt32(bytes, at) : int32At(words, at);
}

/** Up to four bytes, little-endian. */
function tailOf(bytes: Uint8Array, start: number, end: number): number {
  let tail = 0;
  for (let i = end - 1; i >= start; i--) tail = (tail << 8) | bytes[i];
  return tail;
}

/** Signed. */
export function murmur32({ bytes, start, end }: Slice, seed: number): number {
  const words = wordsOf(bytes);
  let hash = seed ^ (end - start);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = Math.imul(wordAt(bytes, words, at), MURMUR_LOW);
    hash = Math.imul(hash, MURMUR_LOW) ^ Math.imul(word ^ (word >>> 24), MURMUR_LOW);
  }
  if (at < end) hash = Math.imul(hash ^ tailOf(bytes, at, end), MURMUR_LOW);
  hash = Math.imul(hash ^ (hash >>> 13), MURMUR_LOW);
  return hash ^ (hash >>> 15);
}

/** MurmurHash64A. `state` holds the seed's high and low halves, and is left holding the hash's. */
export function murmur64({ bytes, start, end }: Slice, state: Int32Array): void {
  // `x ^= x >> 47` touches only the low half, as `low ^= high >>> 15`.
  const words = wordsOf(bytes);
  let high = productHigh(0, end - start, MURMUR_HIGH, MURMUR_LOW) ^ state[0];
  let low = Math.imul(end - start, MURMUR_LOW) ^ state[1];
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const word = wordAt(bytes, words, at);
    const mixedHigh = productHigh(wordAt(bytes, words, at + 4), word, MURMUR_HIGH, MURMUR_LOW);
    const mixedLow = Math.imul(word, MURMUR_LOW) ^ (mixedHigh >>> 15);
    low ^= Math.imul(mixedLow, MURMUR_LOW);
    high ^= productHigh(mixedHigh, mixedLow, MURMUR_HIGH, MURMUR_LOW);
    high = productHigh(high, low, MURMUR_HIGH, MURMUR_LOW);
    low = Math.imul(low, MURMUR_LOW);
  }
  if (at < end) {
    const hasWord = at + 4 <= end;
    const tail = tailOf(bytes, hasWord ? at + 4 : at, end);
    low ^= hasWord ? wordAt(bytes, words, at) : tail;
    high = productHigh(hasWord ? high ^ tail : high, low, MURMUR_HIGH, MURMUR_LOW);
    low = Math.imul(low, MURMUR_LOW);
  }
  low ^= high >>> 15;
  high = productHigh(high, low, MURMUR_HIGH, MURMUR_LOW);
  state[0] = high;
  state[1] = Math.imul(low, MURMUR_LOW) ^ (high >>> 15);
}
