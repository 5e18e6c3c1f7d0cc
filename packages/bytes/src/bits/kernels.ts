/*
 * Long strings pass through a small memory in chunks, which aligns and pads them and keeps the work in the
 * processor's cache:
 *
 *     | operand | result | the bits that `onlyOnce` has seen repeated |
 */

import { WASM_BASE64 } from '../bit-kernels.generated';
import { copyBytes, Slice, wordAddressable } from '../slice';

export const CHUNK_BYTES = 8192;
export const OPERAND = 0;
export const RESULT = CHUNK_BYTES;
export const REPEATED = 2 * CHUNK_BYTES;
/** Chunks are padded to a multiple of this. */
const STEP_BYTES = 32;
/** Below this many bytes, a chunk or a call into WebAssembly costs more than it saves. */
export const WORTH_A_CHUNK = 128;

/** Each loop takes the padded length of the chunks. The first five fold the operand into the result. */
export interface Kernels {
  bytes: Uint8Array;
  and(length: number): void;
  or(length: number): void;
  xor(length: number): void;
  /** Ignores the operand. */
  invert(length: number): void;
  onlyOnce(length: number): void;
  /** The ones in the operand. */
  count(length: number): number;
  /** A number of the operand's leading bytes that are all `filler`, a word; it may stop a step short. */
  skip(length: number, filler: number): number;
}

export function popcount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function plainKernels(): Kernels {
  const bytes = wordAddressable(3 * CHUNK_BYTES);
  const [operand, result, repeated] = [OPERAND, RESULT, REPEATED].map(
    (at) => new Int32Array(bytes.buffer, at),
  );
  return {
    bytes,
    and(length) {
      for (let i = 0; i < length >> 2; i++) result[i] &= operand[i];
    },
    or(length) {
      for (let i = 0; i < length >> 2; i++) result[i] |= operand[i];
    },
    xor(length) {
      for (let i = 0; i < length >> 2; i++) result[i] ^= operand[i];
    },
    invert(length) {
      for (let i = 0; i < length >> 2; i++) result[i] = ~result[i];
    },
    onlyOnce(length) {
      for (let i = 0; i < length >> 2; i++) {
        repeated[i] |= result[i] & operand[i];
        result[i] = (result[i] | operand[i]) & ~repeated[i];
      }
    },
    count(length) {
      let count = 0;
      for (let i = 0; i < length >> 2; i++) count += popcount(operand[i]);
      return count;
    },
    skip(length, filler) {
      let i = 0;
      while (i < length >> 2 && operand[i] === filler) i++;
      return i * 4;
    },
  };
}

/** The same loops in SIMD instructions, from assembly/bit-kernels.ts. */
export function simdKernels(): Kernels {
  const module = new WebAssembly.Module(Slice.fromLatin1(atob(WASM_BASE64)).bytes as BufferSource);
  const { memory, ...loops } = new WebAssembly.Instance(module).exports;
  return { bytes: wordAddressable((memory as WebAssembly.Memory).buffer), ...loops } as Kernels;
}

let plain: Kernels | undefined;
let fastest: Kernels | undefined;

/** Their memory is shared by all engines, so it must not be in use while anybody's code is called. */
export function kernelsFor(length: number): Kernels {
  if (length < WORTH_A_CHUNK) {
    plain ??= plainKernels();
    return plain;
  }
  try {
    fastest ??= simdKernels();
  } catch {
    // workerd, and a page's content security policy, refuse to compile.
    fastest = kernelsFor(0);
  }
  return fastest;
}

/** Fills `length` bytes of the chunk `at` from a range, and then with `filler`. Returns the padded length. */
export function loadChunk(
  { bytes }: Kernels,
  at: number,
  source: Uint8Array,
  from: number,
  to: number,
  length: number,
  filler = 0,
): number {
  const padded = (length + STEP_BYTES - 1) & -STEP_BYTES;
  const end = copyBytes(source, from, Math.min(to, from + length), bytes, at);
  if (end < at + padded) bytes.fill(filler, end, at + padded);
  return padded;
}
