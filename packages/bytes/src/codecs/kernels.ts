/*
 * The codecs' loops in WebAssembly, from assembly/{codecs,listpack}.ts. Data is copied into their memory and out again:
 *
 *     | CRC tables | input | slack | output | slack | where each hash was last seen |
 *
 * The loops move 16 bytes at a time, so they read and write into the slack, which also takes data that
 * grows by being compressed.
 */
import { WASM_BASE64 } from '../bit-kernels.generated';
import { Slice, wordAddressable } from '../slice';

/** The most that the input holds, or that it may expand to. */
export const ROOM_BYTES = 32768;
export const INPUT = 32768;
export const OUTPUT = INPUT + ROOM_BYTES + 64;
/** Below this many bytes, the copies cost more than the loops save. */
export const WORTH_COPYING = 48;

export interface CodecKernels {
  bytes: Uint8Array;
  crc(length: number): void;
  expand(length: number, limit: number): number;
  compress(length: number, limit: number): number;
  vouch(length: number, shape: number, seed: number): number;
}

function instantiate(): CodecKernels {
  const module = new WebAssembly.Module(Slice.fromLatin1(atob(WASM_BASE64)).bytes as BufferSource);
  const { exports } = new WebAssembly.Instance(module);
  const { crc, expand, compress, vouch } = exports;
  const memory = exports.memory as WebAssembly.Memory;
  (exports.fillCrcTable as () => void)();
  return { bytes: wordAddressable(memory.buffer), crc, expand, compress, vouch } as CodecKernels;
}

let kernels: CodecKernels | null | undefined;

/** Null where compiling is refused, as by workerd or a page's content security policy. */
export function codecKernels(): CodecKernels | null {
  if (kernels !== undefined) return kernels;
  try {
    kernels = instantiate();
  } catch {
    kernels = null;
  }
  return kernels;
}
