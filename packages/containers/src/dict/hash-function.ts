import { int32At, readInt32, type Slice, wordsOf } from '@russet/bytes/internals';

/** Gives 32 signed bits. */
export type HashFunction = (key: Slice, seed: number) => number;

/** Multiply and shift, four bytes a step. It need not resist chosen keys: long chains become trees. */
export function hashBytes({ bytes, start, end }: Slice, seed: number): number {
  const words = wordsOf(bytes);
  if (words === undefined || end - start < 4) return hashByByte(bytes, start, end, seed);
  let hash = seed ^ (end - start);
  for (let at = start; at < end - 4; at += 4) hash = mix(hash, int32At(words, at));
  // The last word overlaps the one before it, in place of a loop over the odd bytes.
  return finish(hash, int32At(words, end - 4));
}

function hashByByte(bytes: Uint8Array, start: number, end: number, seed: number): number {
  let hash = seed ^ (end - start);
  for (let at = start; at < end - 4; at += 4) hash = mix(hash, readInt32(bytes, at));
  let last = 0;
  for (let at = end - 1; at >= start && at >= end - 4; at--) last = (last << 8) | bytes[at];
  return finish(hash, last);
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(product ^ (product >>> 15), 0x85ebca6b);
}

function finish(hash: number, last: number): number {
  hash = mix(Math.imul(hash ^ (hash >>> 16), 0x85ebca6b), last);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
