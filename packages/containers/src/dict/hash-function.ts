import type { Slice } from '@russet/bytes';

/** Gives 32 signed bits. */
export type HashFunction = (key: Slice, seed: number) => number;

/** Multiply and shift, four bytes a step. It need not resist chosen keys: long chains become trees. */
export function hashBytes({ bytes, start, end }: Slice, seed: number): number {
  let hash = seed ^ (end - start);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    hash = Math.imul(hash ^ word, 0x9e3779b1);
    hash ^= hash >>> 15;
    hash = Math.imul(hash, 0x85ebca6b);
  }
  let tail = 0;
  for (; at < end; at++) tail = (tail << 8) | bytes[at];
  hash = Math.imul(hash ^ (hash >>> 16) ^ tail, 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
