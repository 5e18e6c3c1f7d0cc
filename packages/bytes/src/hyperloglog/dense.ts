// 16,384 registers of 6 bits from `first`, low bits first: four in every three bytes.
//
//     | 11000000 | 22221111 | 33333322 | ...

import { HLL_REGISTERS } from './hash';

export const DENSE_BYTES = (HLL_REGISTERS * 6) / 8;

function denseGet(bytes: Uint8Array, first: number, index: number): number {
  const at = first + ((index * 6) >> 3);
  const shift = (index * 6) & 7;
  return ((shift > 2 ? bytes[at] | (bytes[at + 1] << 8) : bytes[at]) >> shift) & 63;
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

/** The greater of two small integers, without a branch that random registers would keep mispredicting. */
function greater(a: number, b: number): number {
  return a - ((a - b) & ((a - b) >> 31));
}

export function denseMergeInto(bytes: Uint8Array, first: number, registers: Uint8Array): void {
  for (let at = first, i = 0; i < HLL_REGISTERS; at += 3, i += 4) {
    const four = fourAt(bytes, at);
    registers[i] = greater(registers[i], four & 63);
    registers[i + 1] = greater(registers[i + 1], (four >> 6) & 63);
    registers[i + 2] = greater(registers[i + 2], (four >> 12) & 63);
    registers[i + 3] = greater(registers[i + 3], four >> 18);
  }
}

export function densePack(bytes: Uint8Array, first: number, registers: Uint8Array): void {
  for (let at = first, i = 0; i < HLL_REGISTERS; at += 3, i += 4) {
    const four = registers[i] | (registers[i + 1] << 6) | (registers[i + 2] << 12) | (registers[i + 3] << 18);
    bytes[at] = four;
    bytes[at + 1] = four >> 8;
    bytes[at + 2] = four >> 16;
  }
}
