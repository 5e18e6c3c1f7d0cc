// 16,384 registers of 6 bits from `first`, low bits first: four in every three bytes.
//
//     | 11000000 | 22221111 | 33333322 | ...

import { HLL_REGISTERS } from './hash';
import type { Registers } from './registers';

export const DENSE_BYTES = (HLL_REGISTERS * 6) / 8;

function denseGet(bytes: Uint8Array, first: number, index: number): number {
  const at = first + ((index * 6) >> 3);
  const shift = (index * 6) & 7;
  // The byte that it ends in, without a branch that random registers would keep mispredicting.
  const last = at + ((shift + 5) >> 3);
  return ((bytes[at] | (bytes[last] << 8)) >> shift) & 63;
}

/** Raises a register to `rank`, and returns whether it was lower. */
export function denseRaise(bytes: Uint8Array, first: number, index: number, rank: number): boolean {
  const old = denseGet(bytes, first, index);
  if (old >= rank) return false;
  const at = first + ((index * 6) >> 3);
  const flips = (old ^ rank) << ((index * 6) & 7);
  bytes[at] ^= flips;
  if (flips > 0xff) bytes[at + 1] ^= flips >> 8;
  return true;
}

function fourAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
}

export function denseTally(bytes: Uint8Array, first: number, histogram: Int32Array): void {
  for (let at = first; at < first + DENSE_BYTES; at += 3) {
    const four = fourAt(bytes, at);
    histogram[four & 63]++;
    histogram[(four >> 6) & 63]++;
    histogram[(four >> 12) & 63]++;
    histogram[four >> 18]++;
  }
}

/** The greater of each pair of bytes, all below 128, without a branch that random registers would keep mispredicting. */
function greaterOfEach(a: number, b: number): number {
  const takesA = Math.imul((((a | 0x80808080) - b) >>> 7) & 0x01010101, 0xff);
  return (a & takesA) | (b & ~takesA);
}

export function denseMergeInto(bytes: Uint8Array, first: number, registers: Registers): void {
  const words = registers.words();
  for (let at = first, i = 0; i < words.length; at += 3, i++) {
    const four = fourAt(bytes, at);
    const spread =
      (four & 0x3f) | ((four << 2) & 0x3f00) | ((four << 4) & 0x3f0000) | ((four << 6) & 0x3f000000);
    words[i] = greaterOfEach(words[i], spread);
  }
}

export function densePack(bytes: Uint8Array, first: number, registers: Registers): void {
  const words = registers.words();
  for (let at = first, i = 0; i < words.length; at += 3, i++) {
    const word = words[i];
    const four = (word & 0x3f) | ((word >> 2) & 0xfc0) | ((word >> 4) & 0x3f000) | ((word >> 6) & 0xfc0000);
    bytes[at] = four;
    bytes[at + 1] = four >> 8;
    bytes[at + 2] = four >> 16;
  }
}
