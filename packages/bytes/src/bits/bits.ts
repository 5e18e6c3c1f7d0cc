// Bit 0 is the highest bit of the first byte. Offsets pass 2^32, so they are divided, not shifted.
//
//     | 0 1 2 3 4 5 6 7 | 8 9 10 11 12 13 14 15 | ...

import { readInt32 } from '../byte-order';
import type { Growable, Slice } from '../slice';
import { CHUNK_BYTES, kernelsFor, loadChunk, OPERAND, popcount, WORTH_A_CHUNK } from './kernels';

/** Reading needs only the three fields that slices and growable bytes share. */
export type ByteRange = Pick<Slice, 'bytes' | 'start' | 'end'>;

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

function countInBytes(bytes: Uint8Array, from: number, to: number): number {
  let count = 0;
  for (; to - from >= WORTH_A_CHUNK; from += CHUNK_BYTES) {
    const kernels = kernelsFor(to - from);
    count += kernels.count(loadChunk(kernels, OPERAND, bytes, from, to, Math.min(CHUNK_BYTES, to - from)));
  }
  for (; from + 4 <= to; from += 4) count += popcount(readInt32(bytes, from));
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
  while (to - from >= WORTH_A_CHUNK && bytes[from] === filler) {
    const length = Math.min(CHUNK_BYTES, to - from);
    const kernels = kernelsFor(length);
    const skipped = kernels.skip(
      loadChunk(kernels, OPERAND, bytes, from, to, length, filler),
      filler === 0 ? 0 : -1,
    );
    from += Math.min(skipped, length);
    if (skipped < length) break;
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
